itc_unit_tests(Codegen MLIR
  BatchingTest.cpp FloatKernelsTest.cpp
  IntegerKernelsTest.cpp
  LayoutTest.cpp
  LINK ITCCodegen ITCHIRToMIR)
