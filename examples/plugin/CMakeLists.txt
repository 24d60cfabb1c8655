cmake_minimum_required(VERSION 4.4)
project(ITCLeastBits LANGUAGES C CXX)

find_package(ITC 0.1 REQUIRED)
find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22)

# It links nothing: itc-opt has ITC's and MLIR's symbols when it loads the plugin.
add_library(LeastBits MODULE LeastBits.cpp)
target_compile_features(LeastBits PRIVATE cxx_std_23)
target_include_directories(LeastBits SYSTEM PRIVATE
  ${ITC_INCLUDE_DIR} ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})

enable_testing()
add_test(NAME lit COMMAND ${LLVM_TOOLS_BINARY_DIR}/lit -sv ${CMAKE_CURRENT_SOURCE_DIR}
  -Dplugin=$<TARGET_FILE:LeastBits> --path ${ITC_TOOLS_DIR} --path ${LLVM_TOOLS_BINARY_DIR})
