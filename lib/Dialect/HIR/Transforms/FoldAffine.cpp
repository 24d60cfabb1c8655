//===- FoldAffine.cpp - Folds scales and shifts into their layers ---------===//

#include "itc/Dialect/HIR/IR/Emitter.h"
#include "itc/Dialect/HIR/IR/SourceNames.h"
#include "itc/Dialect/HIR/Transforms/Passes.h"

#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

#include <cmath>

using namespace mlir;

namespace itc::hir {

#define GEN_PASS_DEF_FOLDAFFINEPASS
#include "itc/Dialect/HIR/Transforms/Passes.h.inc"

namespace {

/// An op whose operands are an input, a constant weight and, if any, a constant bias.
struct Layer {
  Operation *op;
  /// Where the output channels lie in the weight and in the result.
  int64_t weightAxis, resultAxis;

  Value weight() const { return op->getOperand(1); }
  Value bias() const { return op->getNumOperands() > 2 ? op->getOperand(2) : Value(); }
};

} // namespace

static std::optional<Layer> matchLayer(Value value) {
  Operation *op = value.getDefiningOp();
  if (!isa_and_present<ConvOp, MatMulOp>(op) || !value.hasOneUse() ||
      !llvm::all_of(op->getOperands().drop_front(), isConstant))
    return std::nullopt;
  if (isa<ConvOp>(op))
    return Layer{op, 0, 1};
  if (typeOf(op->getOperand(1)).getRank() == 2)
    return Layer{op, 1, typeOf(value).getRank() - 1};
  return std::nullopt;
}

/// A constant that varies along `axis` only, as a vector with one element for each channel.
static std::optional<Tensor> matchPerChannel(Value value, const Shape &result, int64_t axis) {
  if (!isConstant(value) ||
      !broadcastsTo(shapeOf(value), shapeAlong(std::ssize(result), axis, result[axis])))
    return std::nullopt;
  Tensor tensor = *getConstant(value);
  return tensor.strided({*result[axis].constant()}, {tensor.size() == 1 ? 0 : 1});
}

/// Scaling each term instead of their sum is safe only if that makes no NaN.
static bool canScale(const Layer &layer, BinaryKind kind, const Tensor &factors) {
  return layer.weight().hasOneUse() && llvm::all_of(factors.values<float>(), [&](float factor) {
           return std::isfinite(kind == BinaryKind::Div ? 1 / factor : factor);
         });
}

/// Folds `op`, which applies `constant` to `source`.
static LogicalResult fold(BinaryOp op, Value source, Value constant, PatternRewriter &rewriter) {
  std::optional<Layer> layer = matchLayer(source);
  // The layer moves to `op`, which must not take it into a loop.
  if (!layer || source.getType() != op.getType() || layer->op->getBlock() != op->getBlock())
    return failure();
  std::optional<Tensor> channels = matchPerChannel(constant, shapeOf(op), layer->resultAxis);
  BinaryKind kind = op.getKind();
  bool shifts = kind == BinaryKind::Add || kind == BinaryKind::Sub;
  bool scales = kind == BinaryKind::Mul || kind == BinaryKind::Div;
  if (!channels || !(shifts || (scales && canScale(*layer, kind, *channels))))
    return failure();

  Emitter emit(rewriter, layer->op->getLoc());
  Value vector = emit.constant(*channels), weight = layer->weight(), bias = layer->bias();
  if (scales) {
    Shape aligned = shapeAlong(typeOf(weight).getRank(), layer->weightAxis, channels->size());
    weight = emit.binary(kind, weight, emit.reshape(vector, aligned));
  }
  SmallVector<Value> operands{layer->op->getOperand(0), weight};
  if (bias || shifts)
    operands.push_back(emit.binary(kind, bias ? bias : emit.scalar(0, vector), vector));
  rewriter.replaceOp(op, emit.recreate(layer->op, operands, shapeOf(op)));
  // At once, so that the weight has one use when the next op is looked at.
  rewriter.eraseOp(layer->op);
  return success();
}

static LogicalResult foldIntoLayer(BinaryOp op, PatternRewriter &rewriter) {
  if (succeeded(fold(op, op.getLhs(), op.getRhs(), rewriter)))
    return success();
  bool commutes = op.getKind() == BinaryKind::Add || op.getKind() == BinaryKind::Mul;
  return commutes ? fold(op, op.getRhs(), op.getLhs(), rewriter) : failure();
}

namespace {

struct FoldAffinePass : impl::FoldAffinePassBase<FoldAffinePass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(foldIntoLayer);
    if (failed(applyPatternsGreedily(getOperation(), std::move(patterns), keepingNames())))
      signalPassFailure();
  }
};

} // namespace
} // namespace itc::hir
