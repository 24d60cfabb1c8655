# Each example here is also a project of its own, which builds against an installed ITC.
add_subdirectory(c)
if(NOT ITC_RUNTIME_ONLY)
  # Only so that the linter knows its flags.
  add_library(ITCExamplePlugin OBJECT EXCLUDE_FROM_ALL plugin/LeastBits.cpp)
  itc_use_mlir(ITCExamplePlugin)
endif()
