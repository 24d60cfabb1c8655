cmake_minimum_required(VERSION 3.25)
project(ITC VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

option(ITC_RUNTIME_ONLY "Build only the runtime, which needs neither LLVM nor Python" OFF)

include(CTest)
include(third_party/Dependencies.cmake)
include(cmake/AddITC.cmake)

add_compile_options(-Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers)
include_directories(include)
if(ITC_RUNTIME_ONLY)
  add_subdirectory(lib/Support)
  add_subdirectory(lib/Runtime)
  add_subdirectory(examples)
  return()
endif()

# What TableGen and protoc write is not ours to warn about.
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/include)

add_subdirectory(include/itc)
add_subdirectory(lib)
add_subdirectory(tools)
add_subdirectory(python)
add_subdirectory(examples)
if(BUILD_TESTING)
  add_subdirectory(test)
endif()
