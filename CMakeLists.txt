cmake_minimum_required(VERSION 4.4)
project(ITC VERSION 0.1.0 LANGUAGES C CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR
    "ITC needs GCC 16 or later, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

set(CMAKE_C_STANDARD 23)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

option(ITC_RUNTIME_ONLY "Build only the runtime, which needs neither LLVM nor Python" OFF)

include(CTest)
include(GNUInstallDirs)
include(third_party/Dependencies.cmake)
include(cmake/AddITC.cmake)

add_compile_options(-Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers)
# GCC takes what MLIR's handles refer to for part of the handle, and misreads LLVM's empty ranges.
add_compile_options(
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-dangling-reference;-Wno-maybe-uninitialized;-Wno-uninitialized>")
include_directories(include)
if(ITC_RUNTIME_ONLY)
  add_subdirectory(lib/Support)
  add_subdirectory(lib/Runtime)
  if(SKBUILD)
    add_subdirectory(python)
  else()
    add_subdirectory(examples)
    include(cmake/Install.cmake)
  endif()
  return()
endif()

# What TableGen and protoc write is not ours to warn about.
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/include)

add_subdirectory(include/itc)
add_subdirectory(lib)
add_subdirectory(tools)
add_subdirectory(python)
add_subdirectory(examples)
include(cmake/Install.cmake)
if(BUILD_TESTING)
  add_subdirectory(test)
endif()
