//===- Frame.cpp - Working in the order that data lies in -----------------===//

#include "Lowering.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace itc;
using namespace itc::lowering;
using mir::Layout;
using mir::Strided;

/// The axes of `value` in the order of the tensor that it is a transpose of, if it is one.
static std::optional<Extents> memoryOrder(Value value) {
  auto [base, layout] = Strided::of(value);
  Layout stored = Layout::dense(hir::shapeOf(base));
  if (base == value || base.getDefiningOp<mir::ConstantOp>() || stored.rank() != layout.rank())
    return std::nullopt;
  Extents order;
  Extents unused = hir::axisRange(0, layout.rank());
  for (int64_t axis = 0; axis < stored.rank(); ++axis) {
    auto match = llvm::find_if(unused, [&](int64_t candidate) {
      return layout.sizes[candidate] == stored.sizes[axis] &&
             layout.strides[candidate] == stored.strides[axis];
    });
    if (match == unused.end())
      return std::nullopt;
    order.push_back(*match);
    unused.erase(match);
  }
  return order;
}

/// The axes by falling stride, if that makes scattered rows contiguous, as it does for a
/// crop of an image. Axes of extent 1 stay where they are.
static std::optional<Extents> strideOrder(Value value) {
  Layout layout = Strided::of(value).layout;
  Extents order = hir::axisRange(0, layout.rank());
  auto places =
      llvm::filter_to_vector(order, [&](int64_t axis) { return layout.sizes[axis] != 1; });
  auto axes = places;
  llvm::sort(axes, [&](int64_t lhs, int64_t rhs) {
    return std::pair(-layout.strides[lhs].estimate(), lhs) <
           std::pair(-layout.strides[rhs].estimate(), rhs);
  });
  if (axes.empty() || axes.back() == places.back() || layout.strides[axes.back()] != 1)
    return std::nullopt;
  for (auto [place, axis] : llvm::zip(places, axes))
    order[place] = axis;
  return order;
}

Frame Frame::of(ExprBuilder &builder, ValueRange values, const Shape &shape) {
  for (auto orderOf : {memoryOrder, strideOrder})
    for (Value value : values)
      if (std::optional<Extents> order = orderOf(value); order && hir::shapeOf(value) == shape)
        return {builder, *order};
  return {builder, hir::axisRange(0, std::ssize(shape))};
}

Frame Frame::channelsLast(ExprBuilder &builder, int64_t rank) {
  Extents order = hir::axisRange(0, rank);
  std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return {builder, order};
}

Value Frame::enter(Value value) const {
  auto [base, layout] = Strided::of(value);
  return Strided{base, layout.transpose(order)}.build(builder);
}

Value Frame::leave(Value value) const {
  auto [base, layout] = Strided::of(value);
  return Strided{base, layout.transpose(invertPermutationVector(order))}.build(builder);
}
