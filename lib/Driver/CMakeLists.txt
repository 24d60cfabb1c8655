itc_library(ITCDriver MLIR
  Bench.cpp
  Compile.cpp
  CompileReport.cpp
  Entries.cpp
  Explorer.cpp
  Inspect.cpp
  Loading.cpp
  Peaks.cpp
  Pruning.cpp
  Registration.cpp
  Report.cpp
  Run.cpp
  TensorComparison.cpp
  Traced.cpp
  Validate.cpp
  LINK ITCCompression ITCFrontend nlohmann_json::nlohmann_json)

# The report's page is compiled in, with its style and its scripts inside it.
foreach(part style.css charts.js report.js)
  string(MAKE_C_IDENTIFIER ${part} variable)
  file(READ Page/${part} ${variable})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Page/${part})
endforeach()
configure_file(Page/report.html report.html @ONLY)
file(READ ${CMAKE_CURRENT_BINARY_DIR}/report.html page)
file(CONFIGURE OUTPUT Page.inc CONTENT [[R"page(@page@)page"]] @ONLY)
target_include_directories(ITCDriver PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
