# The install rules. Every installed file finds the others by relative paths, so the tree can move.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/poolc)
set(generated ${PROJECT_BINARY_DIR}/package-files)

install(TARGETS poolc_runtime EXPORT poolc INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY runtime/include/poolc TYPE INCLUDE)
install(FILES runtime/debug/poolc_gdb.py DESTINATION ${CMAKE_INSTALL_DATADIR}/poolc)
# C# cannot load a static library.
if(BUILD_SHARED_LIBS)
  install(DIRECTORY runtime/bindings/ DESTINATION ${CMAKE_INSTALL_DATADIR}/poolc)
endif()
if(POOLC_BUILD_TOOL)
  install(TARGETS poolc EXPORT poolc)
  install(FILES docs/poolc.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

install(EXPORT poolc NAMESPACE poolc:: FILE poolc-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(${generated}/poolc-config-version.cmake
  VERSION ${poolc_version} COMPATIBILITY SameMinorVersion)
configure_package_config_file(tools/cmake/poolc-config.cmake.in ${generated}/poolc-config.cmake
  INSTALL_DESTINATION ${package_folder} NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
install(FILES tools/cmake/poolc-add-pools.cmake tools/cmake/poolc-glob.cmake
  ${generated}/poolc-config.cmake ${generated}/poolc-config-version.cmake
  DESTINATION ${package_folder})

file(RELATIVE_PATH pc_to_include
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(tools/cmake/poolc.pc.in ${generated}/poolc.pc @ONLY)
install(FILES ${generated}/poolc.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
