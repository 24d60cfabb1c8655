find_package(GTest 1.12 REQUIRED CONFIG)

# itc_unit_tests(Name SOURCES... [MLIR] LINK libraries...) builds and registers NameTests.
function(itc_unit_tests name)
  cmake_parse_arguments(ARG "MLIR" "" "LINK" ${ARGN})
  add_executable(${name}Tests ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name}Tests PUBLIC ${ARG_LINK} GTest::gmock GTest::gtest_main)
  set_target_properties(${name}Tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/unit)
  if(ARG_MLIR)
    itc_use_mlir(${name}Tests)
  endif()
  add_test(NAME ${name}Tests COMMAND ${name}Tests --gtest_brief=1)
endfunction()

foreach(library Support Runtime Numerics HIR Frontend Codegen Compression)
  add_subdirectory(${library})
endforeach()
