itc_library(ITCDriver MLIR
  Compile.cpp
  Registration.cpp
  Report.cpp
  Run.cpp
  LINK ITCCompression ITCFrontend nlohmann_json::nlohmann_json)
