itc_library(ITCHIRTransforms MLIR
  Decompose.cpp
  DecomposeConvTranspose.cpp
  DecomposeRecurrent.cpp
  FoldAffine.cpp
  Interpreter.cpp
  Matchers.cpp
  Narrow.cpp
  Passes.cpp
  PoolOutput.cpp
  PruneVocabulary.cpp
  Recognize.cpp
  RecognizeAttention.cpp
  Running.cpp
  LINK ITCHIR)
