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

# itc_document(page Name.td flags...) writes docs/page.md in the build tree, for `./dev docs`.
function(itc_document page source)
  set(LLVM_TARGET_DEFINITIONS ${source})
  tablegen(MLIR ${page}.md ${ARGN})
  set(output ${PROJECT_BINARY_DIR}/docs/${page}.md)
  add_custom_command(OUTPUT ${output} DEPENDS ${page}.md
    COMMAND ${CMAKE_COMMAND} -E copy ${page}.md ${output})
  add_custom_target(ITCDocs-${page} ALL DEPENDS ${output})
endfunction()

itc_document(hir-dialect Dialect/HIR/IR/HIROps.td -gen-dialect-doc -dialect=hir -I${CMAKE_CURRENT_SOURCE_DIR}/Dialect/HIR/IR)
itc_document(mir-dialect Dialect/MIR/IR/MIROps.td -gen-dialect-doc -dialect=mir -I${CMAKE_CURRENT_SOURCE_DIR}/Dialect/MIR/IR)
itc_document(passes Passes.td -gen-pass-doc)

add_subdirectory(Dialect/HIR)
add_subdirectory(Dialect/MIR)
add_subdirectory(Conversion)
add_subdirectory(Codegen)
add_subdirectory(Compression)
