//===- Strided.cpp - The algebra of views ---------------------------------===//

#include "itc/Dialect/MIR/IR/Strided.h"

using namespace mlir;
using namespace itc;
using namespace itc::mir;

Layout::Layout(Shape newSizes, Shape newStrides, Dim offset)
    : sizes(std::move(newSizes)), strides(std::move(newStrides)), offset(std::move(offset)) {
  for (auto [size, stride] : llvm::zip_equal(sizes, strides))
    if (size == 1)
      stride = 0;
}

std::optional<Dim> Layout::mergedStride(ArrayRef<int64_t> axes) const {
  std::optional<Dim> inner;
  Dim span = 1;
  for (int64_t axis : llvm::reverse(axes)) {
    if (sizes[axis] == 1)
      continue;
    if (!inner)
      inner = strides[axis];
    else if (strides[axis] != *inner * span)
      return std::nullopt;
    span = span * sizes[axis];
  }
  return inner.value_or(0);
}

Layout Layout::transpose(ArrayRef<int64_t> permutation) const {
  return {permuted(sizes, permutation), permuted(strides, permutation), offset};
}

Layout Layout::slice(const Shape &starts, const Shape &shape, ArrayRef<int64_t> steps) const {
  Dim start = offset;
  Shape stepped = strides;
  for (int64_t axis = 0; axis < rank(); ++axis) {
    start = start + starts[axis] * strides[axis];
    if (!steps.empty())
      stepped[axis] = strides[axis] * steps[axis];
  }
  return {shape, stepped, start};
}

std::optional<Layout> Layout::reshape(const Shape &shape) const {
  // From the last axis on, gather old axes and new axes until both span the same
  // elements. Each such group of old axes must merge into one.
  Shape result(shape.size());
  int64_t next = std::ssize(shape);
  SmallVector<int64_t> group;
  Dim span = 1;
  for (int64_t axis = rank() - 1; axis >= 0; --axis) {
    group.insert(group.begin(), axis);
    span = span * sizes[axis];
    // The first group takes the rest, even if only a `require` makes it equal.
    int64_t first = axis == 0 ? 0 : next;
    auto covered = [&] { return product(ArrayRef(shape).slice(first, next - first)); };
    while (first > 0 && covered() != span)
      --first;
    if (axis > 0 && covered() != span)
      continue;
    std::optional<Dim> stride = mergedStride(group);
    if (!stride)
      return std::nullopt;
    for (Dim step = *stride; next > first; step = step * shape[next])
      result[--next] = step;
    group.clear();
    span = 1;
  }
  return Layout(shape, result, offset);
}

Strided Strided::of(Value value) {
  if (auto view = value.getDefiningOp<ViewOp>())
    return {view.getInput(), {shapeOf(value), view.getStrides(), view.getOffset().front()}};
  return {value, Layout::dense(shapeOf(value))};
}

Value Strided::build(OpBuilder &builder) const {
  MLIRContext *context = builder.getContext();
  return builder.createOrFold<ViewOp>(base.getLoc(), typeOf(base).withShape(layout.sizes), base,
                                      hir::DimsAttr::get(context, Shape{layout.offset}),
                                      hir::DimsAttr::get(context, layout.strides));
}
