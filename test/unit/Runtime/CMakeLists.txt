itc_unit_tests(Runtime
  ArtifactTest.cpp
  CApiTest.cpp
  ConstantTest.cpp
  ExecutableTest.cpp
  FromC.c
  ScaleModel.cpp
  LINK ITCRuntime itc_runtime PkgConfig::Xxhash)
set_source_files_properties(FromC.c PROPERTIES COMPILE_OPTIONS "-std=c99;-pedantic-errors")
