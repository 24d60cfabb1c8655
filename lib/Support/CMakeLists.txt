# The part that the runtime needs.
itc_library(ITCSupport HOT
  Dim.cpp
  ElementType.cpp
  PendingOutput.cpp
  Processor.cpp
  Quota.cpp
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
  Progress.cpp
  Stream.cpp
  Text.cpp
  WeightStore.cpp
  Zip.cpp
  LINK ITCSupport PkgConfig::Xxhash PkgConfig::Zip)
