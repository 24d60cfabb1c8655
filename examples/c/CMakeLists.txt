cmake_minimum_required(VERSION 4.4)
project(ITCPipe LANGUAGES C)
set(CMAKE_C_STANDARD 23)

if(PROJECT_IS_TOP_LEVEL)
  find_package(ITC 0.1 REQUIRED)
endif()

add_executable(itc-pipe pipe.c)
target_link_libraries(itc-pipe PRIVATE ITC::runtime)

add_executable(itc-pipe-static pipe.c)
target_link_libraries(itc-pipe-static PRIVATE ITC::runtime_static)
