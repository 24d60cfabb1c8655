itc_library(ITCDriver MLIR
  Bench.cpp
  Compile.cpp
  Loading.cpp
  Peaks.cpp
  Pruning.cpp
  Registration.cpp
  Report.cpp
  Run.cpp
  Validate.cpp
  LINK ITCCompression ITCFrontend nlohmann_json::nlohmann_json)
