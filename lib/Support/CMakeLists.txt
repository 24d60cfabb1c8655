# The part that the runtime needs.
itc_library(ITCSupport HOT
  Dim.cpp
  ElementType.cpp
  Processor.cpp
  Signature.cpp
  System.cpp
  Tensor.cpp
  ThreadPool.cpp
  LINK Threads::Threads)

if(ITC_RUNTIME_ONLY)
  return()
endif()

itc_library(ITCFiles HOT
  DataSet.cpp
  NumPy.cpp
  PendingOutput.cpp
  Progress.cpp
  Stream.cpp
  Text.cpp
  WeightStore.cpp
  LINK ITCSupport PkgConfig::Xxhash PkgConfig::Zip)
