itc_library(ITCRuntime HOT
  Arena.cpp
  Artifact.cpp
  Call.cpp
  Constant.cpp
  Context.cpp
  Executable.cpp
  FrequencyTable.cpp
  IntegerCoder.cpp
  Parts.cpp
  PlaneCoder.cpp
  ProgramFormat.cpp
  Rans.cpp
  ResidentMemory.cpp
  SpreadClasses.cpp
  TrellisRows.cpp
  WeightCache.cpp
  Zstd.cpp
  LINK ITCSupport PkgConfig::Zstd)
target_include_directories(ITCRuntime SYSTEM PRIVATE ${Xxhash_INCLUDE_DIRS})

# What applications link. The shared library exports the C API and no other symbol.
add_library(ITCCApi OBJECT CApi.cpp)
add_library(itc_runtime SHARED)
add_library(itc_runtime_static STATIC)
foreach(target itc_runtime itc_runtime_static)
  target_sources(${target} PRIVATE
    $<TARGET_OBJECTS:ITCCApi> $<TARGET_OBJECTS:ITCRuntime> $<TARGET_OBJECTS:ITCSupport>)
  target_link_libraries(${target} PRIVATE PkgConfig::Zstd Threads::Threads)
  target_include_directories(${target} INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  string(REGEX REPLACE "^itc_" "" export_name ${target})
  add_library(ITC::${export_name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    EXPORT_NAME ${export_name}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    OUTPUT_NAME itc_runtime)
endforeach()
# A project in C alone would not link these.
target_link_libraries(itc_runtime_static INTERFACE stdc++ m)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
target_link_options(itc_runtime PRIVATE LINKER:--version-script=${exports})
set_target_properties(itc_runtime PROPERTIES
  LINK_DEPENDS ${exports}
  SOVERSION ${PROJECT_VERSION_MAJOR})
