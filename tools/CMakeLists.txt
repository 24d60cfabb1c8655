add_executable(itc itc/itc.cpp)
target_link_libraries(itc PUBLIC ITCDriver CLI11::CLI11)
target_compile_definitions(itc PRIVATE ITC_VERSION="${PROJECT_VERSION}")

foreach(tool itc-opt itc-translate)
  add_executable(${tool} ${tool}/${tool}.cpp)
  target_link_libraries(${tool} PUBLIC ITCDriver CLI11::CLI11)
  itc_use_mlir(${tool})
endforeach()

# A plugin's passes use the dialects that are in the program.
set_target_properties(itc-opt PROPERTIES ENABLE_EXPORTS ON)
# LLVM's folder is not always one that the loader searches.
set_target_properties(itc itc-opt itc-translate PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
