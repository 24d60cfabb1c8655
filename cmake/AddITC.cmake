# itc_library(name SOURCES... [MLIR] [HOT] [LINK libraries...])
#
#   MLIR  The library includes MLIR, and so shares the precompiled header.
#   HOT   The library does arithmetic on whole models, and is optimized in every build type.
function(itc_library name)
  cmake_parse_arguments(ARG "MLIR;HOT" "" "LINK" ${ARGN})
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC ${ARG_LINK})
  if(ARG_MLIR)
    itc_use_mlir(${name})
  endif()
  if(ARG_HOT)
    target_compile_options(${name} PRIVATE -O3)
  endif()
endfunction()

function(itc_use_mlir name)
  target_link_libraries(${name} PUBLIC ITCPrecompiled)
  target_precompile_headers(${name} REUSE_FROM ITCPrecompiled)
  # Each unit pays for MLIR's templates again, so several sources make one.
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON)
  # The header is compiled for libraries, so programs must not use -fPIE.
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${name} PRIVATE -fPIC)
  add_dependencies(${name} ITCTableGen)
endfunction()
