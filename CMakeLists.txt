# For add_subdirectory, or to build and install. It defines one target, phalanx::phalanx, which runs cargo when it is built.
cmake_minimum_required(VERSION 3.20)
file(STRINGS Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(phalanx VERSION ${version} LANGUAGES C)
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top)

option(PHALANX_SHARED "Link the shared library, and not the static one" ${BUILD_SHARED_LIBS})
option(PHALANX_INSPECTOR "Include the tree editor and debugger" ON)
option(PHALANX_INSTALL "Install both libraries, the header, and files for find_package and pkg-config" ${is_top})
set(PHALANX_TARGET "" CACHE STRING "Rust's name of the platform, if it is not cargo's default")
set(PHALANX_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
find_program(PHALANX_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" REQUIRED)
find_program(PHALANX_RUSTC rustc HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" REQUIRED)

include(cmake/names.cmake)
if(MINGW AND NOT PHALANX_TARGET)
    # Rust's default on Windows is MSVC.
    set(PHALANX_TARGET x86_64-pc-windows-gnu)
endif()
if(PHALANX_TARGET)
    set(target "--target=${PHALANX_TARGET}")
endif()

# Only Rust's standard library needs native ones, so rustc can name them for an empty crate.
set(probe "${PROJECT_BINARY_DIR}/probe")
file(WRITE "${probe}/probe.rs" "")
execute_process(
    COMMAND "${PHALANX_RUSTC}" ${target} --crate-type staticlib --out-dir "${probe}"
        "--print=native-static-libs=${probe}/libraries" "${probe}/probe.rs"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    RESULT_VARIABLE failed ERROR_VARIABLE complaint)
if(failed)
    message(FATAL_ERROR "rustc did not name its native libraries:\n${complaint}")
endif()
file(READ "${probe}/libraries" native_libraries)
file(REMOVE_RECURSE "${probe}")
string(REGEX MATCHALL "(-framework )?[^ \r\n]+" native_libraries "${native_libraries}")
# With MSVC, the program chooses its own C runtime.
list(FILTER native_libraries EXCLUDE REGEX "^/defaultlib:")

# Every build type but Debug, and none at all, is cargo's release.
cmake_path(APPEND PHALANX_TARGET_DIR ${PHALANX_TARGET} "$<IF:$<CONFIG:Debug>,debug,release>" OUTPUT_VARIABLE built)
set(debug "${PROJECT_BINARY_DIR}/lib/debug")
set(release "${PROJECT_BINARY_DIR}/lib/release")
set(out "$<IF:$<CONFIG:Debug>,${debug},${release}>")
add_custom_target(phalanx_cargo ALL
    COMMAND "${PHALANX_CARGO}" rustc --lib --crate-type staticlib,cdylib --locked ${target}
        --no-default-features --features "capi$<$<BOOL:${PHALANX_INSPECTOR}>:,inspector>"
        --profile "$<IF:$<CONFIG:Debug>,dev,release>" --target-dir "${PHALANX_TARGET_DIR}" -- --cfg c_library ${soname_flags}
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${out}"
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${built}/${shared_link}" "${out}/${shared_file}"
    COMMAND "${CMAKE_COMMAND}" "-DFROM=${built}" "-DTO=${out}" "-DARCHIVE=${static_file}" "-DIMPORTS=${import_file}"
        "-DSYSTEM=${CMAKE_SYSTEM_NAME}" "-DLINKER=${CMAKE_LINKER}" "-DOBJCOPY=${CMAKE_OBJCOPY}" "-DAR=${CMAKE_AR}" -P cmake/seal.cmake
    BYPRODUCTS "${out}/${static_file}" "${out}/${shared_file}" "$<$<BOOL:${import_file}>:${out}/${import_file}>"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)

if(PHALANX_SHARED)
    set(file "${shared_file}")
    add_library(phalanx SHARED IMPORTED GLOBAL)
    set_target_properties(phalanx PROPERTIES
        IMPORTED_SONAME "${soname}"
        IMPORTED_IMPLIB "${release}/${import_file}"
        IMPORTED_IMPLIB_DEBUG "${debug}/${import_file}")
else()
    set(file "${static_file}")
    add_library(phalanx STATIC IMPORTED GLOBAL)
    target_link_libraries(phalanx INTERFACE ${native_libraries})
endif()
add_dependencies(phalanx phalanx_cargo)
set_target_properties(phalanx PROPERTIES
    IMPORTED_LOCATION "${release}/${file}"
    IMPORTED_LOCATION_DEBUG "${debug}/${file}"
    INTERFACE_INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/include")
add_library(phalanx::phalanx ALIAS phalanx)

if(PHALANX_INSTALL)
    include(cmake/install.cmake)
endif()
