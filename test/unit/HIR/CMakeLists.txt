itc_unit_tests(HIR MLIR ConstantsTest.cpp InterpreterTest.cpp LINK ITCHIRTransforms)
