//===- Decompose.h - The longer decompositions ----------------------------===//

#pragma once

#include "itc/Dialect/HIR/IR/Emitter.h"

namespace itc::hir {

mlir::Value expand(Emitter &emit, ConvTransposeOp op);

} // namespace itc::hir
