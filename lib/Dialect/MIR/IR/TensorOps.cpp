//===- TensorOps.cpp - Layouts, kernels and checks ------------------------===//

#include "Verification.h"

using namespace mlir;
using namespace itc;
using namespace itc::mir;

void ConstantOp::build(OpBuilder &builder, OperationState &state, const Tensor &tensor) {
  MLIRContext *context = builder.getContext();
  build(builder, state, hir::TensorType::get(context, toShape(tensor.shape()), tensor.type()),
        hir::toAttribute(context, tensor), /*variable=*/nullptr);
}

Tensor ConstantOp::getTensor() { return hir::toTensor(getValue(), getType()); }

LogicalResult ConstantOp::verify() { return verifyConstant(*this, getValue(), getType()); }

/// The result has the element type of `input`.
static LogicalResult verifySameElements(Operation *op, Value input) {
  Value result = op->getResult(0);
  return verifyType(op, "result", result, shapeOf(result), typeOf(input).getHostType());
}

LogicalResult ViewOp::verify() {
  if (getInput().getDefiningOp<ViewOp>())
    return emitOpError("expected an input that is not itself a view");
  return success(
      succeeded(verifySameElements(*this, getInput())) &&
      succeeded(verifyCount(*this, "offset", 1, getOffset().size())) &&
      succeeded(verifyCount(*this, "strides", getType().getRank(), getStrides().size())));
}

OpFoldResult ViewOp::fold(FoldAdaptor) {
  Layout layout = Strided::of(getResult()).layout;
  return getType() == getInput().getType() && layout.isDense() && layout.offset == 0 ? getInput()
                                                                                     : Value();
}

LogicalResult PadOp::verify() {
  const Shape &input = shapeOf(getInput());
  if (failed(verifySameElements(*this, getInput())) ||
      failed(verifyCount(*this, "result axes", input.size(), getType().getRank())) ||
      failed(verifyCount(*this, "paddings", input.size(), getLow().size())))
    return failure();
  for (auto [low, inner, outer] : llvm::zip(getLow(), input, getType().getShape()))
    if (low.constant().value_or(0) < 0 || (low + inner - outer).constant() > 0)
      return emitOpError("cannot fit ") << getInput().getType() << " into " << getType();
  return success();
}

OpFoldResult PadOp::fold(FoldAdaptor) {
  return getType() == getInput().getType() ? getInput() : Value();
}

LogicalResult ConcatOp::verify() {
  Shape part = getType().getShape();
  int64_t axis = getAxisAttr().getInt();
  if (failed(verifyAxis(*this, axis, part.size())))
    return failure();
  Dim total = 0;
  for (Value input : getInputs()) {
    if (failed(verifyCount(*this, "input axes", part.size(), shapeOf(input).size())))
      return failure();
    part[axis] = shapeOf(input)[axis];
    total = total + part[axis];
    if (failed(verifyType(*this, "input", input, part, getType().getHostType())))
      return failure();
  }
  part[axis] = total;
  return verifyType(*this, "result", getResult(), part, getType().getHostType());
}

LogicalResult PoolOp::verify() {
  if (getKind() != vector::CombiningKind::ADD && getKind() != vector::CombiningKind::MAXIMUMF)
    return emitOpError("expected add or maximumf");
  bool bytes = typeOf(getInput()).getHostType() == ElementType::U8;
  if (failed(verifyContiguousRows(*this, getInput())) ||
      (!bytes && failed(verifyType(*this, "input", getInput(), shapeOf(getInput())))))
    return failure();
  return verifyWindow(*this, getWindow(), getStrides(), getDilations(), getLowAttr(),
                      shapeOf(getInput()).back());
}

LogicalResult BatchMatMulOp::verify() {
  Shape lhs = shapeOf(getLhs());
  if (lhs.size() < 2 || shapeOf(getRhs()).size() != lhs.size())
    return emitOpError("expected two operands of one rank, 2 or more");
  Shape rhs = withLast(lhs, shapeOf(getRhs()).back());
  Shape result = rhs;
  rhs[rhs.size() - 2] = lhs.back();
  return success(succeeded(verifyType(*this, "lhs", getLhs(), lhs)) &&
                 succeeded(verifyType(*this, "rhs", getRhs(), rhs)) &&
                 succeeded(verifyType(*this, "result", getResult(), result)) &&
                 succeeded(verifyContiguousRows(*this, getLhs())));
}

LogicalResult AttentionOp::verify() {
  const Shape &query = shapeOf(getQuery());
  const Shape &value = shapeOf(getValue());
  if (query.size() != 4 || value.size() != 4)
    return emitOpError("expected a query and a value of rank 4");
  const Dim &batch = query[0], &heads = query[1], &keys = value[2];
  return success(
      succeeded(verifyType(*this, "query", getQuery(), query)) &&
      succeeded(verifyType(*this, "key", getKey(), {batch, heads, keys, query[3]})) &&
      succeeded(verifyType(*this, "value", getValue(), {batch, heads, keys, value[3]})) &&
      (!getMask() || succeeded(verifyType(*this, "mask", getMask(), withLast(query, keys)))) &&
      succeeded(verifyType(*this, "result", getResult(), {batch, query[2], heads, value[3]})) &&
      succeeded(verifyContiguousRows(*this, getQuery())));
}

LogicalResult PackedAttentionOp::verify() {
  const Shape &query = shapeOf(getQuery()), &value = shapeOf(getValue()),
              &mask = shapeOf(getMask());
  if (query.size() != 4 || value.size() != 4 || mask.size() != 2)
    return emitOpError("expected a query and a value of rank 4, and a mask of rank 2");
  Shape heads = hir::withExtent(query, 0, 1);
  return success(
      succeeded(verifyType(*this, "query", getQuery(), heads)) &&
      succeeded(verifyType(*this, "key", getKey(), heads)) &&
      succeeded(verifyType(*this, "value", getValue(), withLast(heads, value[3]))) &&
      succeeded(verifyType(*this, "mask", getMask(), mask)) &&
      succeeded(verifyType(*this, "starts", getStarts(), {mask[0] + 1}, ElementType::I64)) &&
      succeeded(verifyType(*this, "result", getResult(), {1, query[2], query[1], value[3]})) &&
      succeeded(verifyContiguousRows(*this, getQuery())));
}

LogicalResult ScanOp::verify() {
  return verifyAxis(*this, getAxisAttr().getInt(), getType().getRank());
}

LogicalResult ScatterOp::verify() {
  auto fitsUpdates = [&](Value indices) {
    return succeeded(
        verifyType(*this, "indices", indices, shapeOf(getUpdates()), ElementType::I64));
  };
  return success(
      succeeded(verifySameElements(*this, getUpdates())) &&
      succeeded(verifyCount(*this, "indices", getType().getRank(), getIndices().size())) &&
      llvm::all_of(getIndices(), fitsUpdates));
}

LogicalResult SortOp::verify() {
  const Shape &input = shapeOf(getInput());
  int64_t axis = getAxisAttr().getInt();
  return success(succeeded(verifyAxis(*this, axis, input.size())) &&
                 succeeded(verifyCount(*this, "result axes", input.size(), getType().getRank())) &&
                 succeeded(verifyType(*this, "input", getInput(), input, ElementType::I64)) &&
                 succeeded(verifyType(*this, "result", getResult(),
                                      hir::withExtent(input, axis, getType().getShape()[axis]),
                                      ElementType::I64)));
}

LogicalResult TapOp::verify() {
  return verifyType(*this, "input", getInput(), shapeOf(getInput()));
}

LogicalResult RequireOp::verify() { return verifyCount(*this, "sizes", 2, getCondition().size()); }

LogicalResult CheckIndicesOp::verify() {
  return success(succeeded(verifyCount(*this, "size", 1, getSize().size())) &&
                 succeeded(verifyType(*this, "indices", getIndices(), shapeOf(getIndices()),
                                      ElementType::I64)));
}
