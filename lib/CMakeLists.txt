add_subdirectory(Support)
add_subdirectory(Runtime)
add_subdirectory(Numerics)

# Including MLIR costs a source file ten seconds, and under one from here.
add_library(ITCPrecompiled STATIC Precompiled.cpp)
target_include_directories(ITCPrecompiled SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
target_link_libraries(ITCPrecompiled PUBLIC MLIR LLVM)
target_precompile_headers(ITCPrecompiled PRIVATE Precompiled.h)

add_subdirectory(Dialect/HIR)
add_subdirectory(Dialect/MIR)
add_subdirectory(Frontend)
add_subdirectory(Conversion)
add_subdirectory(Codegen)
add_subdirectory(Compression)
add_subdirectory(Driver)
