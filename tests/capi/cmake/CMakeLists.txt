# Another project's use of phalanx, from C++. `.ci/extended c` builds and runs it.
cmake_minimum_required(VERSION 3.20)
project(engine LANGUAGES CXX)

add_subdirectory(../../.. phalanx)
find_package(Threads REQUIRED)

add_executable(engine engine.cpp)
target_compile_features(engine PRIVATE cxx_std_17)
target_link_libraries(engine PRIVATE phalanx::phalanx Threads::Threads)
