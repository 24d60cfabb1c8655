itc_unit_tests(HIR MLIR ConstantsTest.cpp InterpreterTest.cpp LINK ITCHIRTransforms)
itc_unit_tests(Compiled MLIR IndexingTest.cpp LINK ITCFrontend ITCHIRToMIR ITCCodegen)
