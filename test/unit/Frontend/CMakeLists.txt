itc_unit_tests(Frontend MLIR OperationsTest.cpp LINK ITCFrontend)

itc_unit_tests(Conformance MLIR ConformanceTest.cpp LINK ITCFrontend ITCHIRToMIR ITCCodegen)
target_compile_definitions(ConformanceTests PRIVATE
  ONNX_NODE_TESTS="${ONNX_PACKAGE_DIR}/backend/test/data/node")
