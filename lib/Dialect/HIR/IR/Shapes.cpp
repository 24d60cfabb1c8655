//===- Shapes.cpp - Reasoning about symbolic shapes -----------------------===//

#include "itc/Dialect/HIR/IR/Shapes.h"

#include "itc/Dialect/HIR/IR/HIRTypes.h"

#include <numeric>

namespace itc::hir {

bool provablyAtMost(const Dim &lhs, const Dim &rhs) {
  if (lhs.constant() && rhs.constant())
    return lhs.constant() <= rhs.constant();
  return (rhs - lhs).isNonNegative();
}

bool allSymbols(const Dim &size, llvm::function_ref<bool(const std::string &)> holds) {
  return llvm::all_of(size.terms(), [&](const Dim::Term &term) {
    return llvm::all_of(term.atoms, [&](const auto &atom) {
      return atom->kind == Dim::Kind::Symbol
                 ? holds(atom->text)
                 : allSymbols(atom->lhs, holds) && allSymbols(atom->rhs, holds);
    });
  });
}

bool broadcastsTo(const Shape &from, const Shape &to) {
  return std::ranges::equal(from, to, [](const Dim &source, const Dim &target) {
    return source == target || source == 1;
  });
}

Shape joinShapes(Shape lhs, const Shape &rhs) {
  for (auto [joined, other] : llvm::zip(lhs, rhs))
    if (joined == 1)
      joined = other;
  return lhs;
}

Shape joinShapes(mlir::ValueRange values) {
  Shape joined = shapeOf(values.front());
  for (mlir::Value value : values.drop_front())
    joined = joinShapes(std::move(joined), shapeOf(value));
  return joined;
}

Shape shapeAlong(int64_t rank, int64_t axis, const Dim &extent) {
  return withExtent(Shape(rank, 1), axis, extent);
}

Shape withExtent(Shape shape, int64_t axis, const Dim &extent) {
  shape[axis] = extent;
  return shape;
}

std::optional<int64_t> reshapedAxis(const Shape &from, const Shape &to, int64_t axis) {
  Dim outer = product(std::span(from).first(axis));
  for (int64_t candidate : axisRange(0, std::ssize(to)))
    if (to[candidate] == from[axis] && product(std::span(to).first(candidate)) == outer)
      return candidate;
  return std::nullopt;
}

Extents axisRange(int64_t first, int64_t last) {
  Extents axes(std::max<int64_t>(last - first, 0));
  std::ranges::iota(axes, first);
  return axes;
}

} // namespace itc::hir
