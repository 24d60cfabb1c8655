//===- Canonicalize.cpp - The canonical form of hir -----------------------===//
//
// Broadcasts move as late as they can, so that work is done before elements are
// repeated. What is known of indices removes the comparisons and the lookups
// that exporters build masks from.
//
//===----------------------------------------------------------------------===//

#include "IndexAnalysis.h"
#include "itc/Dialect/HIR/IR/Emitter.h"

#include "mlir/IR/PatternMatch.h"

using namespace mlir;

namespace itc::hir {

static Value withoutBroadcast(Value value) {
  auto broadcast = value.getDefiningOp<BroadcastOp>();
  return broadcast ? broadcast.getInput() : value;
}

static LogicalResult replaceByBroadcast(Operation *op, Value value, PatternRewriter &rewriter) {
  rewriter.replaceOp(op,
                     Emitter(rewriter, op->getLoc()).broadcast(value, shapeOf(op->getResult(0))));
  return success();
}

//===----------------------------------------------------------------------===//
// Broadcasts
//===----------------------------------------------------------------------===//

template <typename Op>
static LogicalResult sinkBelowElementwise(Op op, PatternRewriter &rewriter) {
  SmallVector<Value> operands = llvm::map_to_vector(op->getOperands(), withoutBroadcast);
  Shape shape = joinShapes(operands);
  if (llvm::equal(operands, op->getOperands()) && shape == shapeOf(op))
    return failure();
  return replaceByBroadcast(op, Emitter(rewriter, op.getLoc()).recreate(op, operands, shape),
                            rewriter);
}

static LogicalResult sinkBelowReshape(ReshapeOp op, PatternRewriter &rewriter) {
  auto broadcast = op.getInput().getDefiningOp<BroadcastOp>();
  if (!broadcast)
    return failure();
  Shape shape(op.getType().getRank(), 1);
  for (auto [axis, extent] : llvm::enumerate(shapeOf(broadcast.getInput()))) {
    if (extent == 1)
      continue;
    std::optional<int64_t> target = reshapedAxis(shapeOf(broadcast), shapeOf(op), axis);
    if (!target || extent == 0)
      return failure();
    shape[*target] = extent;
  }
  return replaceByBroadcast(op, Emitter(rewriter, op.getLoc()).reshape(broadcast.getInput(), shape),
                            rewriter);
}

static LogicalResult sinkBelowEmbedding(EmbeddingOp op, PatternRewriter &rewriter) {
  Value indices = withoutBroadcast(op.getIndices());
  if (indices == op.getIndices())
    return failure();
  Shape shape = shapeOf(indices);
  shape.push_back(shapeOf(op).back());
  return replaceByBroadcast(
      op, Emitter(rewriter, op.getLoc()).recreate(op, {op.getTable(), indices}, shape), rewriter);
}

static LogicalResult simplifyMask(AttentionOp op, PatternRewriter &rewriter) {
  Value mask = op.getMask();
  if (!mask)
    return failure();
  if (getSplat(mask) == 0.0)
    rewriter.modifyOpInPlace(op, [&] { op.getMaskMutable().clear(); });
  else if (withoutBroadcast(mask) != mask)
    rewriter.modifyOpInPlace(op, [&] { op.getMaskMutable().assign(withoutBroadcast(mask)); });
  else
    return failure();
  return success();
}

//===----------------------------------------------------------------------===//
// Identities
//===----------------------------------------------------------------------===//

/// Whether `operand` on the right of `kind` leaves the left as it is.
static bool isNeutral(BinaryKind kind, Value operand) {
  switch (kind) {
  case BinaryKind::Add:
  case BinaryKind::Sub:
  case BinaryKind::Or:
  case BinaryKind::Xor:
    return getSplat(operand) == 0.0;
  case BinaryKind::Mul:
  case BinaryKind::Div:
  case BinaryKind::Pow:
    return getSplat(operand) == 1.0;
  case BinaryKind::And:
    return typeOf(operand).getHostType() == ElementType::Bool && getSplat(operand) == 1.0;
  case BinaryKind::Min:
    return getSplat(operand) == HUGE_VAL;
  case BinaryKind::Max:
    return getSplat(operand) == -HUGE_VAL;
  default:
    return false;
  }
}

static LogicalResult dropNeutralOperand(BinaryOp op, PatternRewriter &rewriter) {
  BinaryKind kind = op.getKind();
  if (isNeutral(kind, op.getRhs()))
    return replaceByBroadcast(op, op.getLhs(), rewriter);
  bool commutes = !llvm::is_contained({BinaryKind::Sub, BinaryKind::Div, BinaryKind::Pow}, kind);
  if (commutes && isNeutral(kind, op.getLhs()))
    return replaceByBroadcast(op, op.getRhs(), rewriter);
  return failure();
}

static LogicalResult multiplySmallPower(BinaryOp op, PatternRewriter &rewriter) {
  std::optional<double> exponent = getSplat(op.getRhs());
  if (op.getKind() != BinaryKind::Pow || (exponent != 2.0 && exponent != 3.0))
    return failure();
  Emitter emit(rewriter, op.getLoc());
  Value square = emit.mul(op.getLhs(), op.getLhs());
  return replaceByBroadcast(op, exponent == 2.0 ? square : emit.mul(square, op.getLhs()), rewriter);
}

static LogicalResult decideSelect(SelectOp op, PatternRewriter &rewriter) {
  std::optional<double> condition = getSplat(op.getCondition());
  if (!condition)
    return failure();
  return replaceByBroadcast(op, *condition != 0 ? op.getLhs() : op.getRhs(), rewriter);
}

static LogicalResult eraseProvenRequire(RequireOp op, PatternRewriter &rewriter) {
  if (!provablyAtMost(op.getCondition()[0], op.getCondition()[1]))
    return failure();
  rewriter.eraseOp(op);
  return success();
}

//===----------------------------------------------------------------------===//
// Indices
//===----------------------------------------------------------------------===//

static LogicalResult reshapeIota(ReshapeOp op, PatternRewriter &rewriter) {
  auto iota = op.getInput().getDefiningOp<IotaOp>();
  if (!iota)
    return failure();
  std::optional<int64_t> axis = reshapedAxis(shapeOf(iota), shapeOf(op), iota.getAxis());
  if (!axis)
    return failure();
  rewriter.replaceOpWithNewOp<IotaOp>(op, op.getType(), *axis);
  return success();
}

static LogicalResult decideSignOfIndex(CompareOp op, PatternRewriter &rewriter) {
  std::optional<LinearIndex> index = matchLinearIndex(op.getLhs());
  std::optional<double> bound = getSplat(op.getRhs());
  if (!index || !index->isNonNegative() || !bound || *bound > 0 ||
      (op.getKind() != CompareKind::Ge && op.getKind() != CompareKind::Lt))
    return failure();
  Value holds = Emitter(rewriter, op.getLoc()).scalar(op.getKind() == CompareKind::Ge ? 1 : 0, op);
  return replaceByBroadcast(op, holds, rewriter);
}

/// A gather that reads each element once, and in order, is a reshape.
static LogicalResult gatherInOrder(GatherOp op, PatternRewriter &rewriter) {
  const Shape &data = shapeOf(op.getData()), &shape = shapeOf(op);
  if (product(data) != product(shape))
    return failure();
  LinearIndex position = LinearIndex::constant(std::ssize(shape), 0);
  for (auto [indices, extent] : llvm::zip_equal(op.getIndices(), data)) {
    std::optional<LinearIndex> coordinate = matchLinearIndex(indices);
    if (!coordinate || !isInRange(indices, extent) || !coordinate->isNonNegative())
      return failure();
    position = position * extent + *coordinate;
  }
  if (position != LinearIndex::rowMajor(shape))
    return failure();
  rewriter.replaceOpWithNewOp<ReshapeOp>(op, op.getType(), op.getData());
  return success();
}

static LogicalResult gatherUniformData(GatherOp op, PatternRewriter &rewriter) {
  std::optional<Tensor> element = getUniform(op.getData());
  if (!element || !llvm::all_of_zip(op.getIndices(), shapeOf(op.getData()), isInRange))
    return failure();
  Tensor aligned = element->reshaped(Extents(op.getType().getRank(), 1));
  return replaceByBroadcast(op, Emitter(rewriter, op.getLoc()).constant(aligned), rewriter);
}

/// Rows that are known at compile time are a constant, and no longer a layer.
static LogicalResult gatherConstantRows(EmbeddingOp op, PatternRewriter &rewriter) {
  if (!isConstant(op.getIndices()))
    return failure();
  rewriter.replaceOp(op, Emitter(rewriter, op.getLoc()).take(op.getTable(), op.getIndices(), 0));
  return success();
}

void HIRDialect::getCanonicalizationPatterns(RewritePatternSet &patterns) const {
  patterns.add(sinkBelowElementwise<UnaryOp>);
  patterns.add(sinkBelowElementwise<BinaryOp>);
  patterns.add(sinkBelowElementwise<CompareOp>);
  patterns.add(sinkBelowElementwise<SelectOp>);
  patterns.add(sinkBelowElementwise<CastOp>);
  patterns.add(sinkBelowReshape);
  patterns.add(sinkBelowEmbedding);
  patterns.add(simplifyMask);
  patterns.add(dropNeutralOperand);
  patterns.add(multiplySmallPower);
  patterns.add(decideSelect);
  patterns.add(eraseProvenRequire);
  patterns.add(reshapeIota);
  patterns.add(decideSignOfIndex);
  patterns.add(gatherInOrder);
  patterns.add(gatherUniformData);
  patterns.add(gatherConstantRows);
}

} // namespace itc::hir
