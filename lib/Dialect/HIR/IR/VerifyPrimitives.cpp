//===- VerifyPrimitives.cpp - The constraints of the primitives -----------===//

#include "Constraints.h"

using namespace mlir;

namespace itc::hir {

static constexpr StringLiteral floats = "f", numbers = "iuf", bits = "biu";

LogicalResult ConstantOp::verify() {
  Constraints op(*this);
  TensorType type = getType();
  std::optional<Extents> extents = toExtents(type.getShape());
  if (!op.holds("C1", extents.has_value(), "a static shape, but found ",
                bracketed(type.getShape())))
    return failure();
  if (auto dense = dyn_cast<DenseElementsAttr>(getValue()))
    return success(
        op.holds("C2", dense.getType() == RankedTensorType::get(*extents, type.getElementType()),
                 "the value to have the result's shape and element type"));
  if (auto dims = dyn_cast<DimsAttr>(getValue()))
    return success(op.hasElementsOf("C3", getResult(), "i") &&
                   op.hasLength("C3", "the value", dims.getValue().size(), elementCount(*extents)));
  return success();
}

LogicalResult IotaOp::verify() {
  return success(Constraints(*this).isAxisOf("C1", getAxis(), getResult()));
}

LogicalResult RequireOp::verify() {
  return success(Constraints(*this).hasLength("C1", "the condition", getCondition().size(), 2));
}

//===----------------------------------------------------------------------===//
// Elementwise ops
//===----------------------------------------------------------------------===//

LogicalResult verifyElementwise(Operation *op) {
  return success(llvm::all_of(op->getOperands(), [&](Value operand) {
    return Constraints(op).broadcasts("E1", shapeOf(operand), shapeOf(op->getResult(0)));
  }));
}

static StringRef domainOf(UnaryKind kind) {
  if (llvm::is_contained({UnaryKind::Neg, UnaryKind::Abs, UnaryKind::Sign}, kind))
    return numbers;
  return kind == UnaryKind::Not ? bits : floats;
}

static StringRef domainOf(BinaryKind kind) {
  if (llvm::is_contained({BinaryKind::And, BinaryKind::Or, BinaryKind::Xor}, kind))
    return bits;
  return kind == BinaryKind::Pow ? floats : numbers;
}

LogicalResult UnaryOp::verify() {
  return success(Constraints(*this).hasElementsOf("C1", getInput(), domainOf(getKind())));
}

LogicalResult BinaryOp::verify() {
  Constraints op(*this);
  return success(op.haveOneElementType("C1", getLhs(), getRhs()) &&
                 op.haveOneElementType("C1", getLhs(), getResult()) &&
                 op.hasElementsOf("C2", getLhs(), domainOf(getKind())));
}

LogicalResult CompareOp::verify() {
  Constraints op(*this);
  bool needsOrder = getKind() != CompareKind::Eq && getKind() != CompareKind::Ne;
  return success(op.haveOneElementType("C1", getLhs(), getRhs()) &&
                 (!needsOrder || op.hasElementsOf("C2", getLhs(), numbers)));
}

LogicalResult SelectOp::verify() {
  Constraints op(*this);
  return success(op.haveOneElementType("C1", getLhs(), getRhs()) &&
                 op.haveOneElementType("C1", getLhs(), getResult()));
}

//===----------------------------------------------------------------------===//
// Ops that move elements
//===----------------------------------------------------------------------===//

LogicalResult ReshapeOp::verify() {
  Constraints op(*this);
  const Shape &from = shapeOf(getInput()), &to = getType().getShape();
  return success(op.haveOneElementType("C1", getInput(), getResult()) &&
                 op.holds("C2", !provablyDifferent(product(from), product(to)),
                          "a shape with as many elements as ", bracketed(from), ", but found ",
                          bracketed(to)));
}

LogicalResult TransposeOp::verify() {
  Constraints op(*this);
  const Shape &shape = shapeOf(getInput());
  ArrayRef<int64_t> order = getPermutation();
  return success(op.holds("C1", std::ranges::is_permutation(order, axisRange(0, std::ssize(shape))),
                          "a permutation of ", shape.size(), " axes, but found ",
                          bracketed(order)) &&
                 op.haveOneElementType("C2", getInput(), getResult()) &&
                 op.hasShape("C2", "the result", getResult(), permuted(shape, order)));
}

LogicalResult BroadcastOp::verify() {
  Constraints op(*this);
  return success(op.haveOneElementType("C1", getInput(), getResult()) &&
                 op.broadcasts("C2", shapeOf(getInput()), getType().getShape()));
}

LogicalResult SliceOp::verify() {
  Constraints op(*this);
  const Shape &from = shapeOf(getInput()), &to = getType().getShape();
  if (!op.haveOneElementType("C1", getInput(), getResult()) ||
      !op.hasLength("C2", "the result's shape", to.size(), from.size()) ||
      !op.hasLength("C2", "starts", getStarts().size(), from.size()) ||
      !op.hasLength("C2", "steps", getSteps().size(), from.size()) ||
      !op.holds("C3", !llvm::is_contained(getSteps(), 0), "steps other than 0"))
    return failure();
  for (auto [extent, length, start, step] : llvm::zip(from, to, getStarts(), getSteps())) {
    // A slice that may be empty may start anywhere.
    if (!provablyLess(0, length))
      continue;
    for (const Dim &index : {start, start + (length - 1) * step})
      if (!op.holds("C4", !provablyLess(index, 0) && !provablyAtMost(extent, index),
                    "indices within the extent ", extent, ", but found ", index))
        return failure();
  }
  return success();
}

LogicalResult PadOp::verify() {
  Constraints op(*this);
  const Shape &from = shapeOf(getInput()), &to = getType().getShape();
  if (!op.haveOneElementType("C1", getInput(), getResult()) ||
      !op.hasLength("C2", "the result's shape", to.size(), from.size()) ||
      !op.hasLength("C2", "low", getLow().size(), from.size()))
    return failure();
  for (auto [extent, padded, low] : llvm::zip(from, to, getLow()))
    for (const Dim &padding : {low, padded - extent - low})
      if (!op.holds("C3", !provablyLess(padding, 0), "padding of 0 or more, but found ", padding))
        return failure();
  return success();
}

LogicalResult ConcatOp::verify() {
  Constraints op(*this);
  auto axis = static_cast<int64_t>(getAxis());
  if (!op.isAxisOf("C1", axis, getResult()) || !op.holds("C2", !getInputs().empty(), "an input"))
    return failure();
  const Shape &shape = getType().getShape();
  Dim total;
  for (Value input : getInputs()) {
    if (!op.haveOneElementType("C2", getResult(), input) ||
        !op.hasLength("C2", "an input's shape", shapeOf(input).size(), shape.size()) ||
        !op.hasShape("C2", "an input", input, withExtent(shape, axis, shapeOf(input)[axis])))
      return failure();
    total = total + shapeOf(input)[axis];
  }
  return success(op.hasShape("C3", "the result", getResult(), withExtent(shape, axis, total)));
}

LogicalResult GatherOp::verify() {
  Constraints op(*this);
  return success(op.haveOneElementType("C1", getData(), getResult()) &&
                 op.hasLength("C2", "indices", getIndices().size(), shapeOf(getData()).size()) &&
                 llvm::all_of(getIndices(), [&](Value indices) {
                   return op.broadcasts("C3", shapeOf(indices), getType().getShape());
                 }));
}

LogicalResult ScatterOp::verify() {
  Constraints op(*this);
  return success(op.haveOneElementType("C1", getData(), getUpdates()) &&
                 op.hasLength("C2", "indices", getIndices().size(), shapeOf(getData()).size()) &&
                 llvm::all_of(getIndices(),
                              [&](Value indices) {
                                return op.broadcasts("C3", shapeOf(indices), shapeOf(getUpdates()));
                              }) &&
                 (!getKind() || op.hasElementsOf("C4", getData(), numbers)));
}

//===----------------------------------------------------------------------===//
// Ops that combine elements
//===----------------------------------------------------------------------===//

LogicalResult ReduceOp::verify() {
  Constraints op(*this);
  Shape shape = shapeOf(getInput());
  int64_t previous = -1;
  for (int64_t axis : getAxes()) {
    if (!op.isAxisOf("C1", axis, getInput()) ||
        !op.holds("C1", axis > previous, "rising axes, but found ", bracketed(getAxes())))
      return failure();
    shape[axis] = 1;
    previous = axis;
  }
  return success(op.haveOneElementType("C2", getInput(), getResult()) &&
                 op.hasShape("C2", "the result", getResult(), shape) &&
                 op.hasElementsOf("C3", getInput(), numbers));
}

LogicalResult ScanOp::verify() {
  Constraints op(*this);
  return success(op.isAxisOf("C1", getAxis(), getInput()) &&
                 op.hasElementsOf("C2", getInput(), numbers));
}

LogicalResult SortOp::verify() {
  Constraints op(*this);
  const Shape &from = shapeOf(getInput()), &to = getType().getShape();
  auto axis = static_cast<int64_t>(getAxis());
  return success(op.isAxisOf("C1", axis, getInput()) &&
                 op.hasLength("C2", "the result's shape", to.size(), from.size()) &&
                 op.hasShape("C2", "the result", getResult(), withExtent(from, axis, to[axis])) &&
                 op.holds("C2", !provablyLess(from[axis], to[axis]), "at most ", from[axis],
                          " indices, but found ", to[axis]));
}

} // namespace itc::hir
