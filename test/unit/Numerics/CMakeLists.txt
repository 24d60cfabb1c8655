itc_unit_tests(Numerics
  ActivationsTest.cpp
  AllocationTest.cpp
  MetricsTest.cpp
  RoundingTest.cpp
  RowUseTest.cpp
  TableFactorsTest.cpp
  TensorDistanceTest.cpp
  TrellisTest.cpp
  LINK ITCNumerics ITCRuntime)
