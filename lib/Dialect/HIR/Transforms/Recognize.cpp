//===- Recognize.cpp - Recovers named ops from their spelled-out forms ----===//

#include "Matchers.h"
#include "itc/Dialect/HIR/IR/Emitter.h"
#include "itc/Dialect/HIR/IR/SourceNames.h"
#include "itc/Dialect/HIR/Transforms/Passes.h"

#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

#include <numbers>

using namespace mlir;

namespace itc::hir {

#define GEN_PASS_DEF_RECOGNIZEPASS
#include "itc/Dialect/HIR/Transforms/Passes.h.inc"

/// Whether a named op on `input` could stand in for `result`.
static bool fitsNamedOp(Value input, Value result) {
  return input.getType() == result.getType() && typeOf(result).getElementType().isF32();
}

//===----------------------------------------------------------------------===//
// GELU
//===----------------------------------------------------------------------===//

/// The `x` of `1 + erf(x / sqrt(2))`.
static Value matchGeluGate(Value value) {
  for (auto [term, one] : commutedOperands(BinaryKind::Add, value))
    if (Value argument = matchUnary(UnaryKind::Erf, term); argument && getSplat(one) == 1.0)
      for (auto [x, factor] : scalings(argument))
        if (isClose(factor, 1 / std::numbers::sqrt2))
          return x;
  return {};
}

static LogicalResult recognizeGelu(BinaryOp op, PatternRewriter &rewriter) {
  Scaled whole = unscaled(op);
  for (auto [linear, gated] : commutedOperands(BinaryKind::Mul, whole.value)) {
    Scaled gate = unscaled(gated);
    Value x = matchGeluGate(gate.value);
    for (auto [candidate, factor] : scalings(linear)) {
      if (candidate == x && fitsNamedOp(x, op) &&
          isClose(whole.factor * gate.factor * factor, 0.5)) {
        rewriter.replaceOp(op, Emitter(rewriter, op.getLoc()).unary(UnaryKind::Gelu, x));
        return success();
      }
    }
  }
  return failure();
}

//===----------------------------------------------------------------------===//
// Softmax and norms
//===----------------------------------------------------------------------===//

/// `value` as a reduction of `kind` along one axis.
static ReduceOp matchReduction(ReduceKind kind, Value value) {
  auto op = value.getDefiningOp<ReduceOp>();
  return op && op.getKind() == kind && op.getAxes().size() == 1 ? op : ReduceOp();
}

static LogicalResult recognizeSoftmax(BinaryOp op, PatternRewriter &rewriter) {
  Value x = matchUnary(UnaryKind::Exp, op.getLhs());
  ReduceOp total = matchReduction(ReduceKind::Sum, op.getRhs());
  if (op.getKind() != BinaryKind::Div || !x || !total || total.getInput() != op.getLhs() ||
      !fitsNamedOp(x, op))
    return failure();
  if (BinaryOp shifted = matchBinary(BinaryKind::Sub, x)) {
    ReduceOp largest = matchReduction(ReduceKind::Max, shifted.getRhs());
    if (largest && largest.getInput() == shifted.getLhs() && largest.getAxes() == total.getAxes() &&
        fitsNamedOp(shifted.getLhs(), op))
      x = shifted.getLhs();
  }
  rewriter.replaceOp(op, Emitter(rewriter, op.getLoc()).softmax(x, total.getAxes().front()));
  return success();
}

/// What `value` is the mean of, along the last axis.
static Value matchRowMean(Value value) {
  Scaled mean = unscaled(value);
  ReduceOp total = matchReduction(ReduceKind::Sum, mean.value);
  if (!total || total.getAxes().front() != total.getType().getRank() - 1)
    return {};
  std::optional<int64_t> length = shapeOf(total.getInput()).back().constant();
  return length && isClose(mean.factor * static_cast<double>(*length), 1) ? total.getInput()
                                                                          : Value();
}

/// The `x` of `1 / sqrt(x)`.
static Value matchInverseRoot(Value value) {
  if (BinaryOp power = matchBinary(BinaryKind::Pow, value))
    return getSplat(power.getRhs()) == -0.5 ? power.getLhs() : Value();
  BinaryOp quotient = matchBinary(BinaryKind::Div, value);
  if (!quotient || getSplat(quotient.getLhs()) != 1.0)
    return {};
  return matchUnary(UnaryKind::Sqrt, quotient.getRhs());
}

/// The `x` and the `y` of `x / sqrt(y)`, or nulls.
static std::pair<Value, Value> matchOverRoot(BinaryOp op) {
  if (op.getKind() == BinaryKind::Div)
    return {op.getLhs(), matchUnary(UnaryKind::Sqrt, op.getRhs())};
  for (auto [x, inverse] : commutedOperands(BinaryKind::Mul, op))
    if (Value radicand = matchInverseRoot(inverse))
      return {x, radicand};
  return {};
}

static bool isMeanSquare(Value value, Value x) {
  Value terms = matchRowMean(value);
  BinaryOp square = terms ? matchBinary(BinaryKind::Mul, terms) : BinaryOp();
  return square && square.getLhs() == x && square.getRhs() == x;
}

static LogicalResult recognizeNorm(BinaryOp op, PatternRewriter &rewriter) {
  auto [x, radicand] = matchOverRoot(op);
  if (!radicand || !fitsNamedOp(x, op))
    return failure();
  for (auto [power, guard] : commutedOperands(BinaryKind::Add, radicand)) {
    std::optional<double> epsilon = getSplat(guard);
    if (!epsilon || !isMeanSquare(power, x))
      continue;
    BinaryOp deviation = matchBinary(BinaryKind::Sub, x);
    bool centered = deviation && matchRowMean(deviation.getRhs()) == deviation.getLhs() &&
                    fitsNamedOp(deviation.getLhs(), op);
    Emitter emit(rewriter, op.getLoc());
    rewriter.replaceOp(
        op, emit.norm(centered ? deviation.getLhs() : x, static_cast<float>(*epsilon), centered));
    return success();
  }
  return failure();
}

namespace {

struct RecognizePass : impl::RecognizePassBase<RecognizePass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(recognizeGelu);
    patterns.add(recognizeSoftmax);
    patterns.add(recognizeNorm);
    populateAttentionPatterns(patterns);
    if (failed(applyPatternsGreedily(getOperation(), std::move(patterns), keepingNames())))
      signalPassFailure();
  }
};

} // namespace
} // namespace itc::hir
