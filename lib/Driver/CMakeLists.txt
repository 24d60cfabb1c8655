itc_library(ITCDriver MLIR
  Compile.cpp
  Loading.cpp
  Pruning.cpp
  Registration.cpp
  Report.cpp
  Run.cpp
  Validate.cpp
  LINK ITCCompression ITCFrontend nlohmann_json::nlohmann_json)
