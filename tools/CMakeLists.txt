add_executable(itc-opt itc-opt/itc-opt.cpp)
target_link_libraries(itc-opt PUBLIC ITCHIRTransforms)
itc_use_mlir(itc-opt)

add_executable(itc-translate itc-translate/itc-translate.cpp)
target_link_libraries(itc-translate PUBLIC ITCFrontend CLI11::CLI11)
itc_use_mlir(itc-translate)
