//===- Shapes.h - Reasoning about symbolic shapes -------------------------===//

#pragma once

#include "itc/Support/Dim.h"

#include "mlir/IR/ValueRange.h"

namespace itc::hir {

/// Whether `lhs <= rhs` whatever the free dimensions are.
bool provablyAtMost(const Dim &lhs, const Dim &rhs);
inline bool provablyLess(const Dim &lhs, const Dim &rhs) { return provablyAtMost(lhs + 1, rhs); }
inline bool provablyDifferent(const Dim &lhs, const Dim &rhs) {
  return provablyLess(lhs, rhs) || provablyLess(rhs, lhs);
}

/// Whether `holds` is true of every symbol in `size`.
bool allSymbols(const Dim &size, llvm::function_ref<bool(const std::string &)> holds);

/// Whether the ranks are equal, and each extent of `from` is that of `to` or 1.
bool broadcastsTo(const Shape &from, const Shape &to);
/// The smallest shape that both broadcast to, given that there is one.
Shape joinShapes(Shape lhs, const Shape &rhs);
Shape joinShapes(mlir::ValueRange values);

/// A shape of ones, but for `extent` along `axis`.
Shape shapeAlong(int64_t rank, int64_t axis, const Dim &extent);
Shape withExtent(Shape shape, int64_t axis, const Dim &extent);

/// The axis of `to` that `axis` of `from` becomes, if a reshape neither splits it
/// nor merges it with another.
std::optional<int64_t> reshapedAxis(const Shape &from, const Shape &to, int64_t axis);

/// The axes `first, first + 1, ..., last - 1`.
Extents axisRange(int64_t first, int64_t last);

} // namespace itc::hir
