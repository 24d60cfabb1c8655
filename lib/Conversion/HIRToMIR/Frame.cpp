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

Frame Frame::of(ExprBuilder &builder, ValueRange values, const Shape &shape) {
  for (Value value : values)
    if (std::optional<Extents> order = memoryOrder(value); order && hir::shapeOf(value) == shape)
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
