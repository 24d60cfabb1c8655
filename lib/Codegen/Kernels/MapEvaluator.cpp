//===- MapEvaluator.cpp - A map's region on a vector of points ------------===//

#include "MapEvaluator.h"

#include "Bytes.h"
#include "Polynomials.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;
using namespace itc::mir;

Expr Points::offsetIn(Emitter &emit, const Layout &layout) const {
  Expr offset = emit.index(0);
  for (const auto &[axes, flat, block] : coordinates)
    offset = offset + (block ? block->offsetOf(layout.strides, flat)
                             : emit.offsetOf(layout, axes, emit.index(flat)));
  return offset;
}

Layout codegen::positionAlong(const Shape &domain, int64_t axis) {
  Shape strides(domain.size());
  strides[axis] = 1;
  return {domain, strides};
}

Expr MapEvaluator::evaluate(Value value) {
  if (auto found = known.find(value); found != known.end())
    return found->second;
  Expr result = value.getDefiningOp()
                    ? compute(value.getDefiningOp())
                    : readInput(map.getInputs()[cast<BlockArgument>(value).getArgNumber()]);
  return known[value] = result;
}

Expr MapEvaluator::readInput(Value tensor) {
  Buffer input = emit.buffer(tensor);
  Layout layout = input.layout.broadcast(map.getShape());
  Pointer first = input.data + points.offsetIn(emit, layout);
  Dim stride = points.strideIn(layout);
  return stride == 0 ? emit.load(first) : emit.load(first, points.lanes, stride);
}

Expr MapEvaluator::readElement(ElementOp op) {
  // An index that is a position of the map steps evenly, and needs no gather.
  Buffer source = emit.buffer(op.getTensor());
  Shape even(map.getShape().size());
  Expr offset = emit.index(0);
  for (auto [index, stride] : llvm::zip(op.getIndices(), source.layout.strides)) {
    if (auto position = index.getDefiningOp<IndexOp>())
      even[position.getAxis()] = even[position.getAxis()] + stride;
    else
      offset = offset + evaluate(index) * emit.size(stride);
  }
  Layout layout(map.getShape(), even);
  Pointer first = source.data + points.offsetIn(emit, layout);
  Dim stride = points.strideIn(layout);
  if (offset.isVector())
    return emit.gather(
        first, offset + emit.laneNumbers(points.lanes.width, emit.getI64Type()) * emit.size(stride),
        points.lanes);
  return stride == 0 ? emit.load(first + offset) : emit.load(first + offset, points.lanes, stride);
}

Expr MapEvaluator::compute(Operation *op) {
  if (auto size = dyn_cast<SizeOp>(op))
    return emit.size(size.getSize().front());
  if (auto element = dyn_cast<ElementOp>(op))
    return readElement(element);
  if (auto gelu = dyn_cast<GeluOp>(op))
    return emitGelu(emit, evaluate(gelu.getInput()));
  if (auto byte = dyn_cast<ToByteOp>(op))
    return roundToBytes(emit, evaluate(byte.getInput()));
  if (auto index = dyn_cast<IndexOp>(op)) {
    Layout layout = positionAlong(map.getShape(), index.getAxisAttr().getInt());
    Expr first = points.offsetIn(emit, layout);
    return points.strideIn(layout) == 0
               ? first
               : first + emit.laneNumbers(points.lanes.width, emit.getI64Type());
  }

  ExprList operands =
      llvm::map_to_vector(op->getOperands(), [&](Value operand) { return evaluate(operand); });
  Type type = op->getResult(0).getType();
  if (llvm::any_of(operands, [](const Expr &operand) { return operand.isVector(); }))
    type = VectorType::get(points.lanes.width, type);
  IRMapping mapping;
  for (auto [before, after] : llvm::zip(op->getOperands(), operands))
    mapping.map(before, after.as(emit, type).getValue());
  Value result = emit.clone(*op, mapping)->getResult(0);
  result.setType(type);
  return {emit, result};
}

void MapEvaluator::store(OpResult result) {
  Expr value = evaluate(map.getYielded()[result.getResultNumber()]);
  Buffer output = emit.buffer(result);
  Layout layout = output.layout.broadcast(map.getShape());
  Pointer first = output.data + points.offsetIn(emit, layout);
  Dim stride = points.strideIn(layout);
  if (stride == 0 && !value.isVector())
    emit.store(value, first);
  else
    emit.store(value, first, points.lanes, stride);
}
