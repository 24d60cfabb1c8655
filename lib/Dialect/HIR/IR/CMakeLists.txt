itc_library(ITCHIR MLIR
  Canonicalize.cpp
  Constants.cpp
  ControlFlow.cpp
  DimSyntax.cpp
  Emitter.cpp
  Evaluate.cpp
  Fold.cpp
  FoldSizes.cpp
  HIRDialect.cpp
  HIROps.cpp
  HIRTypes.cpp
  IndexAnalysis.cpp
  Model.cpp
  Shapes.cpp
  SourceNames.cpp
  VerifyNamedOps.cpp
  VerifyPrimitives.cpp
  LINK ITCFiles)
