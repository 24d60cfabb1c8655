itc_library(ITCCompression MLIR
  Analyses.cpp
  AnalysisCache.cpp
  Blends.cpp
  Compress.cpp
  FactorTables.cpp
  InputObserver.cpp
  Judge.cpp
  Padding.cpp
  Parts.cpp
  Passes.cpp
  Planner.cpp
  Probe.cpp
  Quantize.cpp
  References.cpp
  Request.cpp
  Rewriting.cpp
  Samples.cpp
  Sensitivity.cpp
  Statistics.cpp
  SuppliedPlan.cpp
  LINK ITCCodegen ITCFrontend ITCHIRToMIR ITCNumerics)
target_compile_definitions(ITCCompression PRIVATE ITC_VERSION="${PROJECT_VERSION}")
