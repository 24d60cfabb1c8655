//===- Verification.cpp - Checks that several of mir's ops share ----------===//

#include "Verification.h"

using namespace mlir;
using namespace itc;

LogicalResult mir::verifyContiguousRows(Operation *op, Value value) {
  if (typeOf(value).getRank() == 0 || !Strided::of(value).layout.hasContiguousRows())
    return op->emitOpError("expected an input whose last axis is contiguous");
  return success();
}

LogicalResult mir::verifyConstant(Operation *op, Attribute value, hir::TensorType type) {
  std::optional<Extents> extents = toExtents(type.getShape());
  auto dense = dyn_cast<DenseElementsAttr>(value);
  if (extents &&
      (isa<hir::BlobAttr>(value) ||
       (dense && dense.getType() == RankedTensorType::get(*extents, type.getElementType()))))
    return success();
  return op->emitOpError("expected a blob or dense elements of the static type ") << type;
}

LogicalResult mir::verifyAxis(Operation *op, int64_t axis, size_t rank) {
  if (axis < 0 || static_cast<size_t>(axis) >= rank)
    return op->emitOpError("expected an axis below ") << rank << ", but found " << axis;
  return success();
}

LogicalResult mir::verifyCount(Operation *op, StringRef what, size_t expected, size_t found) {
  if (expected != found)
    return op->emitOpError("expected ") << expected << " " << what << ", but found " << found;
  return success();
}

LogicalResult mir::verifyWindow(Operation *op, ArrayRef<int64_t> window, ArrayRef<int64_t> strides,
                                ArrayRef<int64_t> dilations, hir::DimsAttr low,
                                const Dim &channels) {
  const Shape &input = shapeOf(op->getOperand(0));
  Shape result = shapeOf(op->getResult(0));
  size_t axes = window.size();
  if (failed(verifyCount(op, "input axes", axes + 2, input.size())) ||
      failed(verifyCount(op, "result axes", axes + 2, result.size())) ||
      failed(verifyCount(op, "strides", axes, strides.size())) ||
      failed(verifyCount(op, "dilations", axes, dilations.size())) ||
      failed(verifyCount(op, "paddings", axes, low ? low.getValue().size() : axes)))
    return failure();
  if (axes == 0 || llvm::any_of(llvm::concat<const int64_t>(window, strides, dilations),
                                [](int64_t value) { return value < 1; }))
    return op->emitOpError("expected a positive window, stride and dilation");
  if (!Strided::of(op->getOperand(0)).layout.isDense())
    return op->emitOpError("expected a dense input");
  for (size_t axis = 0; !low && axis < axes; ++axis) {
    Dim last = (result[axis + 1] - 1) * strides[axis] + (window[axis] - 1) * dilations[axis];
    if ((last - input[axis + 1]).constant() >= 0)
      return op->emitOpError("has a window past the end of axis ") << axis + 1;
  }
  result.front() = input.front();
  return verifyType(op, "result", op->getResult(0), withLast(result, channels));
}
