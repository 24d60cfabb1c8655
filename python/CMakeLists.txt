# Leaves the package `itc` importable from this folder of the build tree.
set(package ${CMAKE_CURRENT_BINARY_DIR}/itc)

nanobind_add_module(ITCPython NB_SUPPRESS_WARNINGS Arrays.cpp Module.cpp)
target_link_libraries(ITCPython PRIVATE ITCRuntime)
# Another module in the process may hold another version of these libraries.
target_link_options(ITCPython PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(ITCPython PROPERTIES OUTPUT_NAME _runtime LIBRARY_OUTPUT_DIRECTORY ${package})

foreach(file __init__.py _runtime.pyi py.typed)
  configure_file(itc/${file} ${package}/${file} COPYONLY)
endforeach()
