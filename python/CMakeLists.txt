# Leaves the package `itc` importable from this folder of the build tree.
set(package ${CMAKE_CURRENT_BINARY_DIR}/itc)

function(itc_python_module target name)
  target_link_libraries(${target} PRIVATE ITCPythonSupport ${ARGN})
  # Another module in the process may hold another version of these libraries.
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports},--gc-sections)
  set_target_properties(${target} PROPERTIES
    LINK_DEPENDS ${exports}
    INSTALL_RPATH_USE_LINK_PATH ON LIBRARY_OUTPUT_DIRECTORY ${package} OUTPUT_NAME ${name})
  install(TARGETS ${target} DESTINATION itc COMPONENT Wheel EXCLUDE_FROM_ALL)
endfunction()

itc_library(ITCPythonSupport Arrays.cpp Interpreter.cpp LINK ITCSupport)
add_library(ITCPython MODULE Runtime.cpp)
foreach(target ITCPythonSupport ITCPython)
  target_include_directories(${target} SYSTEM PRIVATE ${Python_INCLUDE_DIRS})
  target_compile_definitions(${target} PRIVATE Py_LIMITED_API=0x030B0000 PY_SSIZE_T_CLEAN)
endforeach()
set_target_properties(ITCPython PROPERTIES PREFIX "" SUFFIX .abi3.so)
itc_python_module(ITCPython _runtime ITCRuntime)

if(NOT ITC_RUNTIME_ONLY)
  nanobind_add_module(ITCPythonCompiler NB_SUPPRESS_WARNINGS Compiler.cpp)
  itc_python_module(ITCPythonCompiler _compiler ITCDriver)
endif()

file(GLOB_RECURSE files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/itc CONFIGURE_DEPENDS
  itc/*.py itc/*.pyi itc/py.typed)
foreach(file ${files})
  configure_file(itc/${file} ${package}/${file} COPYONLY)
  cmake_path(GET file PARENT_PATH folder)
  install(FILES itc/${file} DESTINATION itc/${folder} COMPONENT Wheel EXCLUDE_FROM_ALL)
endforeach()

if(SKBUILD)
  set(ITC_LICENSES "" CACHE PATH "A folder with the notices of the libraries that a wheel bundles")
  install(FILES ../LICENSE DESTINATION ${SKBUILD_METADATA_DIR}/licenses COMPONENT Wheel)
  install(DIRECTORY ${ITC_LICENSES} DESTINATION ${SKBUILD_METADATA_DIR} COMPONENT Wheel)
endif()
