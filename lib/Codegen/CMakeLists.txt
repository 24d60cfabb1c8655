itc_library(ITCCodegen MLIR
  ArtifactWriter.cpp
  Backend.cpp
  ControlFlow.cpp
  Emitter.cpp
  EntryPoint.cpp
  ImageBuilder.cpp
  Kernels/Attention.cpp
  Kernels/Contraction.cpp
  Kernels/Kernels.cpp
  Kernels/Map.cpp
  Kernels/MapEvaluator.cpp
  Kernels/Pad.cpp
  Kernels/Panels.cpp
  Kernels/Polynomials.cpp
  Kernels/Scan.cpp
  Kernels/Scatter.cpp
  Kernels/Sort.cpp
  Kernels/Tile.cpp
  Kernels/Window.cpp
  Native.cpp
  Passes.cpp
  Schedule.cpp
  Sizes.cpp
  Slots.cpp
  Target.cpp
  LINK ITCMIRTransforms ITCFiles nlohmann_json::nlohmann_json ITCRuntime lldELF lldCommon)
