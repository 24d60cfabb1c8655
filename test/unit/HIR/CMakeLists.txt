itc_unit_tests(HIR MLIR ConstantsTest.cpp InterpreterTest.cpp LINK ITCHIRTransforms)
itc_unit_tests(Compiled MLIR ControlFlowTest.cpp IndexingTest.cpp SelectionTest.cpp
  LINK ITCFrontend ITCHIRToMIR ITCCodegen)
