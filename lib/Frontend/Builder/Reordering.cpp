//===- Reordering.cpp - Scattering and sorting ----------------------------===//

#include "itc/Frontend/Reordering.h"

#include "itc/Support/Error.h"

namespace itc::frontend {

Expr scatter(Expr x, const std::vector<Expr> &indices, Expr updates,
             std::optional<ReduceKind> kind) {
  if (kind && x.type() == ElementType::Bool) {
    // A sum of Booleans is their maximum, which cannot wrap around.
    ReduceKind onBytes = *kind == ReduceKind::Sum ? ReduceKind::Max : *kind;
    return convert(
        scatter(convert(x, ElementType::U8), indices, convert(updates, ElementType::U8), onBytes),
        ElementType::Bool);
  }
  Shape shape = updates.shape();
  for (Expr coordinate : indices) {
    if (isFloat(coordinate.type()) || coordinate.type() == ElementType::Bool)
      fail("expected integers as indices, but found ", coordinate.type());
    shape = broadcastShapes(x.graph(), shape, coordinate.shape());
  }
  auto coordinates = llvm::map_to_vector(indices, [&](Expr coordinate) {
    return alignTo(convert(coordinate, ElementType::I64), shape).value();
  });
  return x.with(
      x.emit().scatter(x.value(), coordinates, broadcastTo(updates, shape).value(), kind));
}

Expr scatterAlongAxis(Expr x, Expr indices, Expr updates, int64_t axis,
                      std::optional<ReduceKind> kind) {
  if (indices.rank() != x.rank())
    fail("expected indices of rank ", x.rank(), ", but found ", bracketed(indices.shape()));
  std::vector<Expr> coordinates;
  for (int64_t other : hir::axisRange(0, x.rank()))
    coordinates.push_back(other == x.axis(axis) ? indices : indicesAlong(indices, other));
  return scatter(x, coordinates, broadcastTo(updates, indices.shape()), kind);
}

Expr argSort(Expr x, int64_t axis, bool descending) {
  return x.with(x.emit().sort(x.value(), x.axis(axis), descending));
}

std::pair<Expr, Expr> topK(Expr x, const Dim &count, int64_t axis, bool largest) {
  x.graph().requireNonNegative(count);
  x.graph().requireAtMost(count, x.dim(axis), "expected {0} entries or more, but found {1}");
  auto type = hir::typeOf(x.value()).withElementType(ElementType::I64);
  Expr indices = x.with(
      x.emit().create<hir::SortOp>(type.withShape(hir::withExtent(x.shape(), x.axis(axis), count)),
                                   x.value(), x.axis(axis), largest));
  return {takeAlongAxis(x, indices, axis), indices};
}

} // namespace itc::frontend
