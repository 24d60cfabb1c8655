//===- Decompose.h - The longer decompositions ----------------------------===//

#pragma once

#include "itc/Dialect/HIR/IR/Emitter.h"

namespace itc::hir {

mlir::Value expand(Emitter &emit, ConvTransposeOp op);
llvm::SmallVector<mlir::Value> expand(Emitter &emit, RecurrentOp op);

} // namespace itc::hir
