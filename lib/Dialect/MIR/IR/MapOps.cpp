//===- MapOps.cpp - mir.map and the scalar ops inside it ------------------===//

#include "Verification.h"

using namespace mlir;
using namespace itc;
using namespace itc::mir;

/// Whether `value` may differ along the axis of the map that computes it.
static bool variesAlongAxis(MapOp map, Value value, int64_t axis) {
  llvm::SetVector<Value> sources;
  sources.insert(value);
  for (size_t next = 0; next < sources.size(); ++next) {
    Value source = sources[next];
    Operation *op = source.getDefiningOp();
    if (source.getParentBlock() != map.getBody() || isa_and_present<ReduceOp>(op))
      continue;
    if (!op && shapeOf(map.getInputs()[cast<BlockArgument>(source).getArgNumber()])[axis] != 1)
      return true;
    if (auto index = dyn_cast_if_present<IndexOp>(op);
        index && index.getAxisAttr().getInt() == axis)
      return true;
    if (op)
      sources.insert_range(op->getOperands());
  }
  return false;
}

LogicalResult MapOp::verifyRegions() {
  const Shape &domain = getShape();
  Block *body = getBody();
  if (!body->mightHaveTerminator() || !isa<YieldOp>(body->back()))
    return emitOpError("expected a region that ends in mir.yield");
  if ((getAxis() && failed(verifyAxis(*this, getAxisAttr().getInt(), domain.size()))) ||
      failed(verifyCount(*this, "region arguments", getNumOperands(), body->getNumArguments())) ||
      failed(verifyCount(*this, "yielded values", getNumResults(), getYielded().size())))
    return failure();

  auto verifyScalar = [&](Value tensor, Value scalar) -> LogicalResult {
    if (scalar.getType() == scalarTypeOf(typeOf(tensor)))
      return success();
    return emitOpError("expected an element of ")
           << tensor.getType() << ", but found " << scalar.getType();
  };
  auto fits = [](const Dim &extent, const Dim &full) { return extent == full || extent == 1; };
  for (auto [input, argument] : llvm::zip(getInputs(), body->getArguments())) {
    if (!std::ranges::equal(shapeOf(input), domain, fits))
      return emitOpError("cannot broadcast ") << input.getType() << " to " << bracketed(domain);
    if (failed(verifyScalar(input, argument)))
      return failure();
  }
  for (auto [result, yielded] : llvm::zip(getResults(), getYielded())) {
    Shape reduced = domain;
    if (getAxis() && !variesAlongAxis(*this, yielded, getAxisAttr().getInt()))
      reduced[getAxisAttr().getInt()] = 1;
    if (shapeOf(result) != domain && shapeOf(result) != reduced)
      return emitOpError("cannot give ") << result.getType() << " over " << bracketed(domain);
    if (failed(verifyScalar(result, yielded)))
      return failure();
  }
  for (Operation &op : *body)
    if (!op.hasTrait<OpTrait::Elementwise>() &&
        !isa<arith::ConstantOp, ElementOp, GeluOp, IndexOp, ReduceOp, SizeOp, ToByteOp, YieldOp>(
            op))
      return op.emitOpError("cannot be part of a mir.map");
  return success();
}

Value MapOp::getEpilogueSource() {
  if (getAxis())
    return {};
  // The latest candidate: the others have then been computed already.
  Value source;
  for (Value input : getInputs())
    if (isa_and_present<MatMulOp, ConvOp, PoolOp, BatchMatMulOp>(input.getDefiningOp()) &&
        input.hasOneUse() && input.getParentBlock() == (*this)->getBlock() &&
        shapeOf(input) == getShape() &&
        (!source || source.getDefiningOp()->isBeforeInBlock(input.getDefiningOp())))
      source = input;
  return source;
}

DenseSet<Value> MapOp::getChannelValues(ValueRange varying) {
  DenseSet<Value> values;
  for (auto [input, argument] : llvm::zip(getInputs(), getBody()->getArguments()))
    if (const Shape &shape = shapeOf(input);
        (shape.empty() || product(ArrayRef(shape).drop_back()) == 1) &&
        !llvm::is_contained(varying, argument))
      values.insert(argument);
  for (Operation &op : getBody()->without_terminator())
    if (!isa<ElementOp, IndexOp, ReduceOp>(op) &&
        llvm::all_of(op.getOperands(), [&](Value operand) { return values.contains(operand); }))
      values.insert_range(op.getResults());
  return values;
}

LogicalResult IndexOp::verify() {
  return verifyAxis(*this, getAxisAttr().getInt(), getParentOp().getShape().size());
}

LogicalResult SizeOp::verify() { return verifyCount(*this, "size", 1, getSize().size()); }

LogicalResult ElementOp::verify() {
  if (getType() != scalarTypeOf(typeOf(getTensor())))
    return emitOpError("expected to give an element of ") << getTensor().getType();
  return verifyCount(*this, "indices", shapeOf(getTensor()).size(), getIndices().size());
}

LogicalResult ReduceOp::verify() {
  if (!getParentOp().getAxis())
    return emitOpError("expected its map to have an axis");
  return success();
}
