//===- Common.h - What the rules of several families share ----------------===//

#pragma once

#include "Rules.h"
#include "itc/Frontend/Formulas.h"

namespace itc::frontend::onnx {

inline Expr expectRank(Expr x, int64_t rank) {
  if (x.rank() != rank)
    fail("expected a tensor of rank ", rank, ", but found ", bracketed(x.shape()));
  return x;
}

/// Adds an optional input.
inline Expr addIfPresent(Expr x, Expr term) { return term ? x + term : x; }

/// For each axis of `x`, the indices that GatherND's or ScatterND's `indices` stand for.
std::vector<Expr> unpackCoordinates(Expr x, Expr indices, int64_t batchRank);

/// The attributes that say how a window of `size` slides.
Window readWindow(Node &node, const Extents &size);
/// The same for the window of a convolution's `filter`.
Window readFilterWindow(Node &node, Expr filter);
/// The product of a tensor and a matrix, under Gemm's attributes `transA` and `transB`.
Expr multiplyTransposed(Node &node, Expr lhs, Expr rhs);

/// `[batch, heads, length, size]` from `[batch, length, heads * size]`, and back.
Expr toHeads(Expr x, const Dim &heads);
Expr fromHeads(Expr x);
/// Repeats each head of a key or a value for the `heads` queries that share them.
Expr shareHeads(Expr x, const Dim &heads);
/// The products of queries and keys, times `scale` or else over the root of their size.
Expr scoreKeys(Expr query, Expr key, std::optional<float> scale);

/// Integers less their zero point, which may be null, as floats.
Expr centered(Expr integers, Expr zeroPoint);
/// The integers of `type` that are nearest to `steps` above `zeroPoint`.
Expr roundToIntegers(Expr steps, Expr zeroPoint, ElementType type);
/// DynamicQuantizeLinear's results: bytes, their scale, and their zero point.
std::vector<Expr> quantizeDynamically(Expr x);

} // namespace itc::frontend::onnx
