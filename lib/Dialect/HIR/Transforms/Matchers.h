//===- Matchers.h - Sees through the ways to spell one formula ------------===//

#pragma once

#include "itc/Dialect/HIR/IR/HIROps.h"

#include "mlir/IR/PatternMatch.h"

namespace itc::hir {

/// The argument, if `value` is this function of it; else null.
mlir::Value matchUnary(UnaryKind kind, mlir::Value value);
BinaryOp matchBinary(BinaryKind kind, mlir::Value value);

/// The operands of a commutative `kind` in both orders, or none for another op.
llvm::SmallVector<std::pair<mlir::Value, mlir::Value>, 2> commutedOperands(BinaryKind kind,
                                                                           mlir::Value value);

/// `value` times a constant.
struct Scaled {
  mlir::Value value;
  double factor;
};

/// All ways to see `value` as a multiple of another value of its type, from itself
/// with a factor of 1 to the one with every constant factor taken out.
llvm::SmallVector<Scaled> scalings(mlir::Value value);
inline Scaled unscaled(mlir::Value value) { return scalings(value).back(); }

/// Equal, but for the digits that a model's author or its exporter left out.
bool isClose(double found, double expected);

void populateAttentionPatterns(mlir::RewritePatternSet &patterns);

} // namespace itc::hir
