//===- RecognizeAttention.cpp - Recovers attention ------------------------===//

#include "Matchers.h"
#include "itc/Dialect/HIR/IR/Emitter.h"

using namespace mlir;

namespace itc::hir {
namespace {

/// A term of the mask: `value` times `factor`. With a `selection`, the value is
/// added only where the selection picks it, and 0 elsewhere.
struct MaskTerm {
  Value value;
  double factor;
  SelectOp selection;
  /// The shape that the scores have where the term joins them.
  Shape scoresShape;
};

/// `product * scale + sum(terms)`.
struct Scores {
  MatMulOp product;
  double scale;
  SmallVector<MaskTerm> terms;
};

/// A softmax, which gives NaN for a row whose scores are all minus infinity.
struct Weights {
  SoftmaxOp softmax;
  /// Whether zeros replace such a row.
  bool zeroesHiddenRows;
  /// The op that finds those rows among the scores, if one does.
  Operation *scoreTest;
};

} // namespace

/// A fill this low absorbs any score that is added to it, so adding is selecting.
static bool absorbsScores(Value fill) {
  constexpr double threshold = -1e30;
  std::optional<double> value = getSplat(fill);
  return value && *value <= threshold;
}

/// The input, if `value` is a reshape that changes its batch axes only; else null.
static Value matchRebatching(Value value) {
  auto reshape = value.getDefiningOp<ReshapeOp>();
  if (!reshape)
    return {};
  ArrayRef<Dim> from = shapeOf(reshape.getInput()), to = shapeOf(value);
  bool keepsMatrices = from.size() > 2 && to.size() > 2 && from.take_back(2) == to.take_back(2);
  return keepsMatrices ? reshape.getInput() : Value();
}

/// Matches `value * outerFactor`. A `guard` is the one other op that may use `value`.
static std::optional<Scores> matchScores(Value value, double outerFactor, Operation *guard = {}) {
  Scaled scaled = unscaled(value);
  double factor = scaled.factor * outerFactor;
  if (!value.hasNUses(guard ? 2 : 1) || (scaled.value != value && !scaled.value.hasOneUse()))
    return std::nullopt;
  if (auto product = scaled.value.getDefiningOp<MatMulOp>())
    return Scores{product, factor, {}};
  if (Value rebatched = matchRebatching(scaled.value))
    return matchScores(rebatched, factor);

  const Shape &shape = shapeOf(value);
  SmallVector<std::pair<Value, MaskTerm>, 2> candidates;
  for (auto [rest, term] : commutedOperands(BinaryKind::Add, scaled.value))
    candidates.push_back({rest, {term, factor, {}, shape}});
  if (BinaryOp difference = matchBinary(BinaryKind::Sub, scaled.value))
    candidates.push_back({difference.getLhs(), {difference.getRhs(), -factor, {}, shape}});
  if (auto select = scaled.value.getDefiningOp<SelectOp>()) {
    if (absorbsScores(select.getRhs()))
      candidates.push_back({select.getLhs(), {select.getRhs(), factor, select, shape}});
    else if (absorbsScores(select.getLhs()))
      candidates.push_back({select.getRhs(), {select.getLhs(), factor, select, shape}});
  }

  for (const auto &[rest, term] : candidates) {
    if (rest.getType() != value.getType())
      continue;
    if (std::optional<Scores> scores = matchScores(rest, factor)) {
      scores->terms.push_back(term);
      return scores;
    }
  }
  return std::nullopt;
}

/// The comparison in `not(any(not(scores == -inf)))`, with `any` along the last axis.
static CompareOp matchHiddenRows(Value condition) {
  auto uncast = [](Value value) {
    auto cast = value ? value.getDefiningOp<CastOp>() : CastOp();
    return cast ? cast.getInput() : Value();
  };
  Value largest = uncast(matchUnary(UnaryKind::Not, condition));
  auto any = largest ? largest.getDefiningOp<ReduceOp>() : ReduceOp();
  if (!any || any.getKind() != ReduceKind::Max ||
      any.getAxes() != ArrayRef(any.getType().getRank() - 1))
    return {};
  Value isVisible = uncast(any.getInput());
  Value isHidden = isVisible ? matchUnary(UnaryKind::Not, isVisible) : Value();
  auto test = isHidden ? isHidden.getDefiningOp<CompareOp>() : CompareOp();
  return test && test.getKind() == CompareKind::Eq && getSplat(test.getRhs()) == -HUGE_VAL
             ? test
             : CompareOp();
}

static std::optional<Weights> matchWeights(Value value) {
  if (!value.hasOneUse())
    return std::nullopt;
  if (Value rebatched = matchRebatching(value))
    return matchWeights(rebatched);
  if (auto softmax = value.getDefiningOp<SoftmaxOp>())
    return Weights{softmax, /*zeroesHiddenRows=*/false, {}};

  auto select = value.getDefiningOp<SelectOp>();
  auto softmax = select ? select.getRhs().getDefiningOp<SoftmaxOp>() : SoftmaxOp();
  if (!softmax || getSplat(select.getLhs()) != 0.0 || softmax.getType() != value.getType())
    return std::nullopt;
  // PyTorch tests the scores for minus infinity, and its ONNX exporters the softmax for NaN.
  if (CompareOp test = matchHiddenRows(select.getCondition());
      test && test.getLhs() == softmax.getInput() && softmax->hasOneUse())
    return Weights{softmax, /*zeroesHiddenRows=*/true, test};
  auto test = select.getCondition().getDefiningOp<CompareOp>();
  if (test && test.getKind() == CompareKind::Ne && test.getLhs() == softmax &&
      test.getRhs() == softmax && softmax.getResult().hasNUses(3))
    return Weights{softmax, /*zeroesHiddenRows=*/true, {}};
  return std::nullopt;
}

/// Gives the matrices in `value`, which is broadcast along the batch axes of `from`, those of `to`.
static Value rebatch(Emitter &emit, Value value, const Shape &from, const Shape &to) {
  auto withBatchOf = [&](Shape shape) {
    std::copy(shapeOf(value).end() - 2, shapeOf(value).end(), shape.end() - 2);
    return shape;
  };
  return emit.reshape(emit.broadcast(value, withBatchOf(from)), withBatchOf(to));
}

/// The mask for scores of `shape`.
static Value emitMask(Emitter &emit, ArrayRef<MaskTerm> terms, const Shape &shape) {
  Value mask;
  for (auto [value, factor, selection, scoresShape] : terms) {
    Value term = value;
    if (selection) {
      Value zero = emit.scalar(0, value);
      term = selection.getLhs() == value ? emit.select(selection.getCondition(), value, zero)
                                         : emit.select(selection.getCondition(), zero, value);
    }
    if (factor != 1)
      term = emit.mul(term, emit.scalar(factor, term));
    if (scoresShape != shape)
      term = rebatch(emit, term, scoresShape, shape);
    mask = mask ? emit.add(mask, term) : term;
  }
  return mask;
}

/// Takes the constant factors out of an operand, from behind changes of its batch axes too.
static Scaled unscaledOperand(Emitter &emit, Value value, bool transposes) {
  Scaled outer = unscaled(value);
  int64_t rank = typeOf(value).getRank();
  Value rebatched = matchRebatching(outer.value);
  if (!rebatched && !transposes)
    return outer;
  Scaled inner = rebatched
                     ? unscaledOperand(emit, rebatched, transposes)
                     : unscaledOperand(emit, emit.swapAxes(outer.value, rank - 2, rank - 1), false);
  Shape shape = shapeOf(value);
  if (transposes)
    std::swap(shape[rank - 2], shape[rank - 1]);
  return {emit.reshape(inner.value, shape), inner.factor * outer.factor};
}

/// Gives an operand of rank 3 one head.
static Value withHeads(Emitter &emit, Value value) {
  Shape shape = shapeOf(value);
  shape.insert(shape.begin() + 1, 4 - shape.size(), 1);
  return emit.reshape(value, shape);
}

/// Whether `mask` may hold minus infinity.
static bool mayHide(Value mask) {
  if (auto select = mask.getDefiningOp<SelectOp>())
    return mayHide(select.getLhs()) || mayHide(select.getRhs());
  if (isa_and_present<BroadcastOp, ReshapeOp>(mask.getDefiningOp()))
    return mayHide(mask.getDefiningOp()->getOperand(0));
  return getSplat(mask).value_or(-HUGE_VAL) == -HUGE_VAL;
}

static Value zeroHiddenRows(Emitter &emit, Value attention, Value mask) {
  Value isHidden = emit.compare(CompareKind::Eq, emit.reduce(ReduceKind::Max, mask, {3}),
                                emit.scalar(-HUGE_VAL, mask));
  return emit.select(isHidden, emit.scalar(0, attention), attention);
}

static bool hasBatchedOperands(MatMulOp op) {
  return op.getType().getRank() > 2 && typeOf(op.getRhs()).getRank() > 2;
}

static LogicalResult recognizeAttention(MatMulOp op, PatternRewriter &rewriter) {
  std::optional<Weights> weights = matchWeights(op.getLhs());
  if (!weights || !hasBatchedOperands(op) ||
      static_cast<int64_t>(weights->softmax.getAxis()) != weights->softmax.getType().getRank() - 1)
    return failure();
  std::optional<Scores> scores = matchScores(weights->softmax.getInput(), 1, weights->scoreTest);
  if (!scores || !hasBatchedOperands(scores->product))
    return failure();

  // Exporters merge the batch and the heads for the products. A mask has them apart.
  Shape shape =
      scores->terms.empty() ? shapeOf(weights->softmax) : scores->terms.front().scoresShape;
  Shape products = shapeOf(scores->product);
  if (shapeOf(op.getLhs()) != withExtent(shapeOf(op), op.getType().getRank() - 1, shape.back())) {
    // The values broadcast the weights, which works only if all have the same batch axes.
    if (products != shapeOf(op.getLhs()) || shape != products)
      return failure();
    shape = products = withExtent(shapeOf(op), op.getType().getRank() - 1, shape.back());
    for (MaskTerm &term : scores->terms)
      if (std::exchange(term.scoresShape, shape) != shapeOf(op.getLhs()))
        return failure();
  }
  if (shape.size() > 4)
    shape = {product(ArrayRef(shape).drop_back(3)), shape.end()[-3], shape.end()[-2], shape.back()};

  Emitter emit(rewriter, op.getLoc());
  Scaled query = unscaledOperand(emit, scores->product.getLhs(), /*transposes=*/false);
  Scaled key = unscaledOperand(emit, scores->product.getRhs(), /*transposes=*/true);
  std::array operands{withHeads(emit, rebatch(emit, query.value, products, shape)),
                      withHeads(emit, rebatch(emit, key.value, products, shape)),
                      withHeads(emit, rebatch(emit, op.getRhs(), shapeOf(op), shape))};
  Value mask = emitMask(emit, scores->terms, shape);
  if (mask)
    mask = withHeads(emit, mask);
  TensorType type = typeOf(operands[0]);
  Value attention = emit.create<AttentionOp>(
      type.withShape(withExtent(type.getShape(), 3, shapeOf(op).back())), operands[0], operands[1],
      operands[2], mask, APFloat(static_cast<float>(scores->scale * query.factor * key.factor)));
  if (weights->zeroesHiddenRows && mask && mayHide(mask))
    attention = zeroHiddenRows(emit, attention, mask);
  rewriter.replaceOp(op, emit.reshape(attention, shapeOf(op)));
  return success();
}

void populateAttentionPatterns(RewritePatternSet &patterns) { patterns.add(recognizeAttention); }

} // namespace itc::hir
