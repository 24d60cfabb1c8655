//===- Fold.h - Computes at compile time what can be ----------------------===//

#pragma once

#include "itc/Dialect/HIR/IR/HIROps.h"

namespace itc::hir {

/// The value of a primitive whose operands are constant, or null. No constant is
/// made that is much larger than those it comes from.
mlir::Attribute foldConstants(mlir::Operation *op);

/// The value of a primitive whose operands are lists of symbolic sizes, or null.
/// The result's shape must be static and small. May throw.
mlir::Attribute foldSizes(mlir::Operation *op);

} // namespace itc::hir
