//===- Operations.h - The vocabulary of the front ends' rules -------------===//
//
// These follow NumPy: operands are broadcast, and axes and indices may count
// from the end. Constants fold at once. Where two extents must be equal but are
// not provably so, the model gets a check.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "itc/Frontend/GraphBuilder.h"

#include <variant>

namespace itc::frontend {

using hir::BinaryKind;
using hir::CompareKind;
using hir::ReduceKind;
using hir::UnaryKind;

//===----------------------------------------------------------------------===//
// Elementwise
//===----------------------------------------------------------------------===//

/// A tensor, or a number that takes the type of the tensor beside it.
class Operand {
public:
  Operand(Expr tensor) : content(tensor) {}
  Operand(double number) : content(number) {}
  Operand(Dim size) : content(std::move(size)) {}

  /// The tensor, or null.
  Expr tensor() const;
  Expr materialize(GraphBuilder &graph, ElementType type) const;

private:
  std::variant<Expr, double, Dim> content;
};

Expr unary(UnaryKind kind, Expr x);
Expr binary(BinaryKind kind, const Operand &lhs, const Operand &rhs);
Expr compare(CompareKind kind, const Operand &lhs, const Operand &rhs);
/// Two numbers give float32.
Expr where(Expr condition, const Operand &lhs, const Operand &rhs);
/// Casts to `computeType(type)`.
Expr convert(Expr x, ElementType type);

inline Expr operator-(Expr x) { return unary(UnaryKind::Neg, x); }
inline Expr operator+(const Operand &x, const Operand &y) { return binary(BinaryKind::Add, x, y); }
inline Expr operator-(const Operand &x, const Operand &y) { return binary(BinaryKind::Sub, x, y); }
inline Expr operator*(const Operand &x, const Operand &y) { return binary(BinaryKind::Mul, x, y); }
inline Expr operator/(const Operand &x, const Operand &y) { return binary(BinaryKind::Div, x, y); }
inline Expr operator&(Expr x, Expr y) { return binary(BinaryKind::And, x, y); }
inline Expr operator|(Expr x, Expr y) { return binary(BinaryKind::Or, x, y); }
inline Expr minimum(Expr x, const Operand &y) { return binary(BinaryKind::Min, x, y); }
inline Expr maximum(Expr x, const Operand &y) { return binary(BinaryKind::Max, x, y); }
inline Expr clamp(Expr x, const Operand &low, const Operand &high) {
  return minimum(maximum(x, low), high);
}

inline Expr equal(Expr x, const Operand &y) { return compare(CompareKind::Eq, x, y); }
inline Expr notEqual(Expr x, const Operand &y) { return compare(CompareKind::Ne, x, y); }
inline Expr less(Expr x, const Operand &y) { return compare(CompareKind::Lt, x, y); }
inline Expr greater(Expr x, const Operand &y) { return compare(CompareKind::Gt, x, y); }

inline Expr abs(Expr x) { return unary(UnaryKind::Abs, x); }
inline Expr sqrt(Expr x) { return unary(UnaryKind::Sqrt, x); }
inline Expr exp(Expr x) { return unary(UnaryKind::Exp, x); }
inline Expr log(Expr x) { return unary(UnaryKind::Log, x); }
inline Expr tanh(Expr x) { return unary(UnaryKind::Tanh, x); }
inline Expr sigmoid(Expr x) { return unary(UnaryKind::Sigmoid, x); }
/// The result has the type of `base`, which may be an integer.
Expr power(Expr base, Expr exponent);
/// The remainder with the sign of the divisor.
Expr floorMod(Expr x, const Operand &divisor);

//===----------------------------------------------------------------------===//
// Layout
//===----------------------------------------------------------------------===//

/// One extent may be -1, to be inferred.
Expr reshape(Expr x, Shape shape);
/// Merges the axes from `first` on, of which there may be none, into one.
Expr flattenFrom(Expr x, int64_t first);
/// Adds leading axes of extent 1 to a tensor that has at most `rank`.
Expr withRank(Expr x, int64_t rank);
/// `x` under a shape that must be its own, though that may not be provable.
Expr conform(Expr x, const Shape &shape);
Expr squeeze(Expr x, const Extents &axes);
/// `axes` are those of the result.
Expr unsqueeze(Expr x, const Extents &axes);
Expr transpose(Expr x, Extents permutation);
Expr swapAxes(Expr x, int64_t first, int64_t second);

/// The shape that both broadcast to.
Shape broadcastShapes(GraphBuilder &graph, const Shape &lhs, const Shape &rhs);
/// `x` at the rank of `shape`, with each extent that of `shape` or 1.
Expr alignTo(Expr x, const Shape &shape);
Expr broadcastTo(Expr x, const Shape &shape);
Expr concat(const std::vector<Expr> &parts, int64_t axis);

//===----------------------------------------------------------------------===//
// Indexing
//===----------------------------------------------------------------------===//

/// `length` entries of `axis` from `start` on, all of which must exist.
Expr narrow(Expr x, int64_t axis, const Dim &start, const Dim &length);
/// `x[start:end:step]` along `axis`. Bounds are clamped, and for a negative step
/// `start` is at least 0.
Expr slice(Expr x, int64_t axis, const Dim &start, const Dim &end, int64_t step);
Expr flip(Expr x, int64_t axis);

enum class PadMode : uint8_t { Constant, Edge, Reflect, Wrap };
/// Negative padding removes entries. `fill` is for `Constant`, and null means 0.
Expr pad(Expr x, const Shape &low, const Shape &high, PadMode mode = PadMode::Constant,
         Expr fill = {});

/// `x[indices[0], indices[1], ...]`, with integers for every axis.
Expr gather(Expr x, const std::vector<Expr> &indices);
/// Replaces `axis` by the axes of `indices`. Rows of a weight are an embedding.
Expr take(Expr x, Expr indices, int64_t axis);
Expr takeAlongAxis(Expr x, Expr indices, int64_t axis);
/// The indices along `axis`, in a shape that broadcasts against `x`.
Expr indicesAlong(Expr x, int64_t axis);

//===----------------------------------------------------------------------===//
// Reductions, which keep their axes
//===----------------------------------------------------------------------===//

Expr reduce(ReduceKind kind, Expr x, const Extents &axes);
inline Expr sum(Expr x, const Extents &axes) { return reduce(ReduceKind::Sum, x, axes); }
Expr mean(Expr x, const Extents &axes);
Expr scan(ReduceKind kind, Expr x, int64_t axis);
/// The index of the first or the last element that `kind`, `Min` or `Max`, picks.
Expr argExtreme(ReduceKind kind, Expr x, int64_t axis, bool picksLast = false);
Expr softmax(Expr x, int64_t axis);
/// A `hir.norm` over all axes from `firstAxis` on.
Expr normalize(Expr x, int64_t firstAxis, float epsilon, bool centered);

//===----------------------------------------------------------------------===//
// Layers
//===----------------------------------------------------------------------===//

/// How a window slides over the spatial axes of `[N, C, spatial...]`.
struct Window {
  /// `Same` pads so that the result has `ceil(extent / stride)` entries, with an odd
  /// one after the input or before it.
  enum class Padding : uint8_t { Explicit, SameAfter, SameBefore };

  Extents size, strides, dilations;
  Shape low, high;
  Padding padding = Padding::Explicit;
  /// Whether a last window may hang over the end of the padding.
  bool roundsUp = false;
};

Expr matmul(Expr lhs, Expr rhs);
/// Contracts the operands from left to right.
Expr einsum(std::string equation, const std::vector<Expr> &operands);
/// `bias` may be null.
Expr convolve(Expr x, Expr filter, Expr bias, const Window &window, int64_t groups);
Expr pool(ReduceKind kind, Expr x, const Window &window);
/// Where in its flattened plane the first maximum under each window is.
Expr maxPoolIndices(Expr x, const Window &window);
/// How many places the window has along each spatial axis.
Shape windowCounts(Expr x, const Window &window);
Expr averagePool(Expr x, const Window &window, bool countsPadding);

} // namespace itc::frontend
