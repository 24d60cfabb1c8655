# Leaves the package `itc` importable from this folder of the build tree.
set(package ${CMAKE_CURRENT_BINARY_DIR}/itc)

function(itc_python_module target name source library)
  nanobind_add_module(${target} NB_SUPPRESS_WARNINGS Arrays.cpp ${source})
  target_link_libraries(${target} PRIVATE ${library})
  # Another module in the process may hold another version of these libraries.
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${package})
endfunction()

itc_python_module(ITCPython _runtime Module.cpp ITCRuntime)
itc_python_module(ITCPythonCompiler _compiler Compiler.cpp ITCDriver)

foreach(file __init__.py _compiler.pyi _runtime.pyi _validate.py py.typed)
  configure_file(itc/${file} ${package}/${file} COPYONLY)
endforeach()
