# For add_subdirectory. It defines one target, phalanx::phalanx, which runs cargo when it is built.
cmake_minimum_required(VERSION 3.20)
project(phalanx LANGUAGES C)

option(PHALANX_SHARED "Link the shared library, and not the static one" ${BUILD_SHARED_LIBS})
option(PHALANX_INSPECTOR "Include the tree editor and debugger" ON)
set(PHALANX_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
find_program(PHALANX_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" REQUIRED)
find_program(PHALANX_RUSTC rustc HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" REQUIRED)

set(debug "${PHALANX_TARGET_DIR}/debug")
set(release "${PHALANX_TARGET_DIR}/release")
if(PHALANX_SHARED)
    set(file "${CMAKE_SHARED_LIBRARY_PREFIX}phalanx${CMAKE_SHARED_LIBRARY_SUFFIX}")
    add_library(phalanx SHARED IMPORTED GLOBAL)
    set_target_properties(phalanx PROPERTIES
        IMPORTED_NO_SONAME TRUE
        IMPORTED_IMPLIB "${release}/phalanx.dll.lib"
        IMPORTED_IMPLIB_DEBUG "${debug}/phalanx.dll.lib")
else()
    set(file "${CMAKE_STATIC_LIBRARY_PREFIX}phalanx${CMAKE_STATIC_LIBRARY_SUFFIX}")
    add_library(phalanx STATIC IMPORTED GLOBAL)

    # Only Rust's standard library needs native ones, so rustc can name them for an empty crate.
    set(probe "${PROJECT_BINARY_DIR}/probe")
    file(WRITE "${probe}/probe.rs" "")
    execute_process(
        COMMAND "${PHALANX_RUSTC}" --crate-type staticlib --out-dir "${probe}"
            "--print=native-static-libs=${probe}/libraries" "${probe}/probe.rs"
        WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
        RESULT_VARIABLE failed ERROR_VARIABLE complaint)
    if(failed)
        message(FATAL_ERROR "rustc did not name its native libraries:\n${complaint}")
    endif()
    file(READ "${probe}/libraries" libraries)
    file(REMOVE_RECURSE "${probe}")
    string(REGEX MATCHALL "(-framework )?[^ \r\n]+" libraries "${libraries}")
    # With MSVC, the program chooses its own C runtime.
    list(FILTER libraries EXCLUDE REGEX "^/defaultlib:")
    target_link_libraries(phalanx INTERFACE ${libraries})
endif()

# Every build type but Debug, and none at all, is cargo's release.
add_custom_target(phalanx_cargo
    COMMAND "${PHALANX_CARGO}" rustc --lib --crate-type staticlib,cdylib --locked
        --no-default-features --features "capi$<$<BOOL:${PHALANX_INSPECTOR}>:,inspector>"
        --profile "$<IF:$<CONFIG:Debug>,dev,release>" --target-dir "${PHALANX_TARGET_DIR}"
    BYPRODUCTS "$<IF:$<CONFIG:Debug>,${debug},${release}>/${file}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)
add_dependencies(phalanx phalanx_cargo)
set_target_properties(phalanx PROPERTIES
    IMPORTED_LOCATION "${release}/${file}"
    IMPORTED_LOCATION_DEBUG "${debug}/${file}"
    INTERFACE_INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/include")
add_library(phalanx::phalanx ALIAS phalanx)
