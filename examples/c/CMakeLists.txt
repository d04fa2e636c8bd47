cmake_minimum_required(VERSION 3.20)
project(crowd LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release)
endif()

add_subdirectory(../.. phalanx)

add_executable(crowd crowd.c)
target_link_libraries(crowd PRIVATE phalanx::phalanx)
set_target_properties(crowd PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
# A fused multiply-add in your own node would round differently from one machine to the next.
target_compile_options(crowd PRIVATE $<$<NOT:$<C_COMPILER_ID:MSVC>>:-ffp-contract=off>)
target_compile_definitions(crowd PRIVATE TREE_FILE="${PROJECT_SOURCE_DIR}/snakes.xml")
