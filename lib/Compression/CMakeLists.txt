itc_library(ITCCompression MLIR
  Analyses.cpp
  Compress.cpp
  InputObserver.cpp
  Judge.cpp
  Passes.cpp
  Planner.cpp
  Probe.cpp
  Quantize.cpp
  Request.cpp
  Samples.cpp
  Sensitivity.cpp
  Statistics.cpp
  LINK ITCCodegen ITCFrontend ITCHIRToMIR ITCNumerics)
