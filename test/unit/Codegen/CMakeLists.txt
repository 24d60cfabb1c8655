itc_unit_tests(Codegen MLIR
  FloatKernelsTest.cpp
  IntegerKernelsTest.cpp
  LayoutTest.cpp
  LINK ITCCodegen ITCHIRToMIR)
