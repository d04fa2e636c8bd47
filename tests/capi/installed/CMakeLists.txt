# A project that has only the installed package. `.ci/installed` builds and runs it.
cmake_minimum_required(VERSION 3.20)
project(siege LANGUAGES C)

find_package(phalanx 0.1 REQUIRED)

add_executable(siege siege.c)
target_link_libraries(siege PRIVATE phalanx::phalanx)

add_executable(arithmetic arithmetic.c)
target_link_libraries(arithmetic PRIVATE phalanx::static)
