add_executable(itc-pipe pipe.c)
target_link_libraries(itc-pipe PRIVATE itc_runtime)
