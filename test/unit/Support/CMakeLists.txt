itc_unit_tests(Support
  DataSetTest.cpp
  DimTest.cpp
  NumPyTest.cpp
  OutputTest.cpp
  QuotaTest.cpp
  TensorTest.cpp
  TextTest.cpp
  ThreadPoolTest.cpp
  WeightStoreTest.cpp
  LINK ITCFiles)
