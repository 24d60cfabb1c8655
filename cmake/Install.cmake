# What `cmake --install` gives. The component Runtime is for applications, and Compiler for those
# who run passes or write them.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ITC)

install(TARGETS itc_runtime itc_runtime_static EXPORT ITCTargets COMPONENT Runtime)
install(FILES include/itc/runtime.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/itc COMPONENT Runtime)
install(EXPORT ITCTargets NAMESPACE ITC:: DESTINATION ${package_folder} COMPONENT Runtime)

configure_package_config_file(cmake/ITCConfig.cmake.in ITCConfig.cmake
  INSTALL_DESTINATION ${package_folder}
  PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(ITCConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/ITCConfig.cmake ${PROJECT_BINARY_DIR}/ITCConfigVersion.cmake
  DESTINATION ${package_folder} COMPONENT Runtime)

# Paths are relative to the file, so that the installed tree can move.
file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/itc-runtime.pc.in itc-runtime.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/itc-runtime.pc
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT Runtime)

if(ITC_RUNTIME_ONLY)
  return()
endif()

install(TARGETS itc itc-opt itc-translate COMPONENT Compiler)
install(DIRECTORY include/itc ${PROJECT_BINARY_DIR}/include/itc TYPE INCLUDE COMPONENT Compiler
  FILES_MATCHING PATTERN *.h PATTERN *.inc PATTERN *.td PATTERN CMakeFiles EXCLUDE)
if(SKBUILD)
  install(TARGETS itc itc-opt itc-translate DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT Wheel)
endif()
