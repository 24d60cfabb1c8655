itc_library(ITCHIRToMIR MLIR
  HIRToMIR/Elementwise.cpp
  HIRToMIR/Frame.cpp
  HIRToMIR/HIRToMIR.cpp
  HIRToMIR/Indexing.cpp
  HIRToMIR/Layers.cpp
  HIRToMIR/Movement.cpp
  HIRToMIR/Reductions.cpp
  LINK ITCHIRTransforms ITCMIRTransforms)
