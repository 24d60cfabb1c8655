itc_library(ITCRuntime HOT
  Artifact.cpp
  Constant.cpp
  Context.cpp
  Executable.cpp
  FrequencyTable.cpp
  IntegerCoder.cpp
  PlaneCoder.cpp
  ProgramFormat.cpp
  Rans.cpp
  ResidentMemory.cpp
  SpreadClasses.cpp
  TrellisRows.cpp
  Zstd.cpp
  LINK ITCSupport PkgConfig::Xxhash PkgConfig::Zstd)

# What applications link: the C API and no other symbol.
add_library(itc_runtime SHARED CApi.cpp)
target_link_libraries(itc_runtime PRIVATE ITCRuntime)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
target_link_options(itc_runtime PRIVATE LINKER:--version-script=${exports},--no-undefined)
set_target_properties(itc_runtime PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  LINK_DEPENDS ${exports}
  SOVERSION ${PROJECT_VERSION_MAJOR})
