add_executable(itc itc/itc.cpp)
target_link_libraries(itc PUBLIC ITCDriver CLI11::CLI11)
target_compile_definitions(itc PRIVATE ITC_VERSION="${PROJECT_VERSION}")

foreach(tool itc-opt itc-translate)
  add_executable(${tool} ${tool}/${tool}.cpp)
  target_link_libraries(${tool} PUBLIC ITCDriver CLI11::CLI11)
  itc_use_mlir(${tool})
endforeach()
