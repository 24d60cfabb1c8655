# Each `.td` file below is turned into `.inc` files of the same name.
add_custom_target(ITCTableGen)
include_directories(${MLIR_INCLUDE_DIRS})

# itc_tablegen(Name.td suffix=generator...) writes Name<suffix>.inc for each pair.
function(itc_tablegen source)
  set(LLVM_TARGET_DEFINITIONS ${source})
  cmake_path(GET source STEM stem)
  foreach(pair ${ARGN})
    string(REGEX MATCH "^([^=]*)=(.*)$" _ ${pair})
    separate_arguments(flags UNIX_COMMAND ${CMAKE_MATCH_2})
    mlir_tablegen(${stem}${CMAKE_MATCH_1}.inc ${flags})
  endforeach()
  cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE folder)
  string(MAKE_C_IDENTIFIER "${folder}/${stem}" target)
  add_custom_target(${target} DEPENDS ${TABLEGEN_OUTPUT})
  add_dependencies(ITCTableGen ${target})
endfunction()

add_subdirectory(Dialect/HIR)
add_subdirectory(Dialect/MIR)
add_subdirectory(Conversion)
add_subdirectory(Codegen)
add_subdirectory(Compression)
