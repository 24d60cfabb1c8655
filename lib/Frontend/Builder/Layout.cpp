//===- Layout.cpp - Operations that rearrange whole tensors ---------------===//

#include "itc/Frontend/Operations.h"
#include "itc/Support/Error.h"

namespace itc::frontend {

/// A reshape whose size is known to be right, or already required to be.
static Expr reinterpret(Expr x, const Shape &shape) {
  return x.with(x.emit().reshape(x.value(), shape));
}

static Shape withRank(Shape shape, int64_t rank) {
  if (std::ssize(shape) > rank)
    fail("expected a tensor of rank ", rank, " or less, but found ", bracketed(shape));
  shape.insert(shape.begin(), rank - std::ssize(shape), 1);
  return shape;
}

Expr reshape(Expr x, Shape shape) {
  return inContext(cat("cannot reshape ", bracketed(x.shape()), " to ", bracketed(shape)), [&] {
    Dim size = product(x.shape());
    if (auto inferred = std::ranges::find(shape, Dim(-1)); inferred != shape.end()) {
      *inferred = 1;
      *inferred = floorDiv(size, product(shape));
    }
    for (const Dim &extent : shape)
      x.graph().requireNonNegative(extent);
    x.graph().unify(size, product(shape));
    return reinterpret(x, shape);
  });
}

Expr flattenFrom(Expr x, int64_t first) {
  Shape shape = x.expectRankAtLeast(first).dimsBefore(first);
  shape.push_back(product(x.dimsFrom(first)));
  return reinterpret(x, shape);
}

Expr withRank(Expr x, int64_t rank) { return reinterpret(x, withRank(x.shape(), rank)); }

Expr conform(Expr x, const Shape &shape) {
  auto mayMatch = [](const Dim &lhs, const Dim &rhs) { return !hir::provablyDifferent(lhs, rhs); };
  if (!std::ranges::equal(x.shape(), shape, mayMatch))
    fail("expected the shape ", bracketed(shape), ", but found ", bracketed(x.shape()));
  for (auto [own, wanted] : llvm::zip_equal(x.shape(), shape))
    x.graph().unify(own, wanted);
  return reinterpret(x, shape);
}

Expr squeeze(Expr x, const Extents &axes) {
  Extents removed = normalizeAxes(axes, x.rank());
  Shape ones = x.shape(), kept;
  for (int64_t axis : hir::axisRange(0, x.rank())) {
    if (llvm::is_contained(removed, axis))
      ones[axis] = 1;
    else
      kept.push_back(ones[axis]);
  }
  return reinterpret(conform(x, ones), kept);
}

Expr unsqueeze(Expr x, const Extents &axes) {
  Shape shape = x.shape();
  for (int64_t axis : normalizeAxes(axes, x.rank() + std::ssize(axes)))
    shape.insert(shape.begin() + axis, 1);
  return reinterpret(x, shape);
}

Expr transpose(Expr x, Extents permutation) {
  for (int64_t &axis : permutation)
    axis = x.axis(axis);
  return x.with(x.emit().transpose(x.value(), permutation));
}

Expr swapAxes(Expr x, int64_t first, int64_t second) {
  return x.with(x.emit().swapAxes(x.value(), x.axis(first), x.axis(second)));
}

Shape broadcastShapes(GraphBuilder &graph, const Shape &lhs, const Shape &rhs) {
  int64_t rank = std::max(std::ssize(lhs), std::ssize(rhs));
  Shape result = withRank(lhs, rank);
  for (auto [extent, other] : llvm::zip_equal(result, withRank(rhs, rank))) {
    if (extent == 1 || other == 1)
      extent = extent * other;
    else if (hir::provablyDifferent(extent, other))
      fail("cannot broadcast ", bracketed(lhs), " with ", bracketed(rhs));
    else
      extent = graph.unify(extent, other);
  }
  return result;
}

Expr alignTo(Expr x, const Shape &shape) {
  x = withRank(x, std::ssize(shape));
  Shape aligned = shape;
  for (auto [extent, own] : llvm::zip_equal(aligned, x.shape()))
    if (own == 1)
      extent = 1;
  return conform(x, aligned);
}

Expr broadcastTo(Expr x, const Shape &shape) {
  for (const Dim &extent : shape)
    x.graph().requireNonNegative(extent);
  return x.with(x.emit().broadcast(alignTo(x, shape).value(), shape));
}

Expr concat(const std::vector<Expr> &parts, int64_t axis) {
  if (parts.empty())
    fail("expected a tensor to concatenate, but found none");
  Expr first = parts.front();
  axis = first.axis(axis);
  llvm::SmallVector<mlir::Value> inputs;
  for (Expr part : parts)
    inputs.push_back(conform(part, hir::withExtent(first.shape(), axis, part.dim(axis))).value());
  return first.with(first.emit().concat(inputs, axis));
}

} // namespace itc::frontend
