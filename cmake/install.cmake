# The package. It can be moved, since its files find one another by relative paths.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(FILES "${PROJECT_SOURCE_DIR}/include/phalanx.h" TYPE INCLUDE)
install(FILES "${out}/${static_file}" TYPE LIB)
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE-APACHE" "${PROJECT_SOURCE_DIR}/LICENSE-MIT" DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/phalanx")
if(WIN32)
    set(shared_folder "${CMAKE_INSTALL_BINDIR}")
    install(FILES "${out}/${import_file}" TYPE LIB)
else()
    set(shared_folder "${CMAKE_INSTALL_LIBDIR}")
    file(CREATE_LINK "${shared_file}" "${PROJECT_BINARY_DIR}/${shared_link}" SYMBOLIC)
    install(FILES "${PROJECT_BINARY_DIR}/${shared_link}" TYPE LIB)
endif()
install(PROGRAMS "${out}/${shared_file}" DESTINATION "${shared_folder}")

set(config_folder "${CMAKE_INSTALL_LIBDIR}/cmake/phalanx")
configure_package_config_file("${CMAKE_CURRENT_LIST_DIR}/phalanx-config.cmake.in" phalanx-config.cmake
    INSTALL_DESTINATION "${config_folder}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR shared_folder)
write_basic_package_version_file(phalanx-config-version.cmake COMPATIBILITY ${compatibility})
install(FILES "${PROJECT_BINARY_DIR}/phalanx-config.cmake" "${PROJECT_BINARY_DIR}/phalanx-config-version.cmake" DESTINATION "${config_folder}")

file(RELATIVE_PATH to_headers "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN native_libraries " " native_flags)
configure_file("${CMAKE_CURRENT_LIST_DIR}/phalanx.pc.in" phalanx.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/phalanx.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
