itc_unit_tests(Frontend MLIR OperationsTest.cpp LINK ITCFrontend)

set(cases ${CMAKE_CURRENT_BINARY_DIR}/node)
add_custom_command(
  OUTPUT ${cases}.stamp
  COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/write_node_tests.py ${cases}
  COMMAND ${CMAKE_COMMAND} -E touch ${cases}.stamp
  DEPENDS write_node_tests.py ${ONNX_PACKAGE_DIR}/version.py)
itc_unit_tests(Conformance MLIR ConformanceTest.cpp ${cases}.stamp
  LINK ITCFrontend ITCHIRToMIR ITCCodegen)
target_compile_definitions(ConformanceTests PRIVATE ONNX_NODE_TESTS="${cases}")
