itc_library(ITCMIR MLIR
  IR/Expr.cpp
  IR/LayerOps.cpp
  IR/MapBuilder.cpp
  IR/MapOps.cpp
  IR/MIRDialect.cpp
  IR/Strided.cpp
  IR/TensorOps.cpp
  IR/Verification.cpp
  LINK ITCHIR)

itc_library(ITCMIRTransforms MLIR
  Transforms/Expand.cpp
  Transforms/FoldGains.cpp
  Transforms/Fuse.cpp
  Transforms/TokenFlow.cpp
  Transforms/Unpad.cpp
  LINK ITCHIRTransforms ITCMIR)
