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
};

/// `product * scale + sum(terms)`.
struct Scores {
  MatMulOp product;
  double scale;
  SmallVector<MaskTerm> terms;
};

} // namespace

/// A fill this low absorbs any score that is added to it, so adding is selecting.
static bool absorbsScores(Value fill) {
  constexpr double threshold = -1e30;
  std::optional<double> value = getSplat(fill);
  return value && *value <= threshold;
}

/// Matches `value * outerFactor`.
static std::optional<Scores> matchScores(Value value, double outerFactor) {
  Scaled scaled = unscaled(value);
  double factor = scaled.factor * outerFactor;
  if (!value.hasOneUse() || !scaled.value.hasOneUse())
    return std::nullopt;
  if (auto product = scaled.value.getDefiningOp<MatMulOp>())
    return Scores{product, factor, {}};

  SmallVector<std::pair<Value, MaskTerm>, 2> candidates;
  for (auto [rest, term] : commutedOperands(BinaryKind::Add, scaled.value))
    candidates.push_back({rest, {term, factor, {}}});
  if (BinaryOp difference = matchBinary(BinaryKind::Sub, scaled.value))
    candidates.push_back({difference.getLhs(), {difference.getRhs(), -factor, {}}});
  if (auto select = scaled.value.getDefiningOp<SelectOp>()) {
    if (absorbsScores(select.getRhs()))
      candidates.push_back({select.getLhs(), {select.getRhs(), factor, select}});
    else if (absorbsScores(select.getLhs()))
      candidates.push_back({select.getRhs(), {select.getLhs(), factor, select}});
  }

  for (auto [rest, term] : candidates) {
    if (rest.getType() != value.getType())
      continue;
    if (std::optional<Scores> scores = matchScores(rest, factor)) {
      scores->terms.push_back(term);
      return scores;
    }
  }
  return std::nullopt;
}

static Value emitMask(Emitter &emit, ArrayRef<MaskTerm> terms) {
  Value mask;
  for (auto [value, factor, selection] : terms) {
    Value term = value;
    if (selection) {
      Value zero = emit.scalar(0, value);
      term = selection.getLhs() == value ? emit.select(selection.getCondition(), value, zero)
                                         : emit.select(selection.getCondition(), zero, value);
    }
    if (factor != 1)
      term = emit.mul(term, emit.scalar(factor, term));
    mask = mask ? emit.add(mask, term) : term;
  }
  return mask;
}

/// Gives an operand of rank 3 one head.
static Value withHeads(Emitter &emit, Value value) {
  Shape shape = shapeOf(value);
  shape.insert(shape.begin() + 1, 4 - shape.size(), 1);
  return emit.reshape(value, shape);
}

static LogicalResult recognizeAttention(MatMulOp op, PatternRewriter &rewriter) {
  int64_t rank = op.getType().getRank();
  auto softmax = op.getLhs().getDefiningOp<SoftmaxOp>();
  if ((rank != 3 && rank != 4) || typeOf(op.getRhs()).getRank() != rank || !softmax ||
      !softmax->hasOneUse() || static_cast<int64_t>(softmax.getAxis()) != rank - 1)
    return failure();
  std::optional<Scores> scores = matchScores(softmax.getInput(), 1);
  if (!scores || typeOf(scores->product.getRhs()).getRank() != rank)
    return failure();

  Emitter emit(rewriter, op.getLoc());
  Scaled query = unscaled(scores->product.getLhs()), columns = unscaled(scores->product.getRhs());
  Scaled key = unscaled(emit.swapAxes(columns.value, rank - 2, rank - 1));
  auto scale = static_cast<float>(scores->scale * query.factor * columns.factor * key.factor);

  // The products may have broadcast an operand along the batch or the heads.
  auto operand = [&](Value value) {
    Shape shape = shapeOf(value);
    std::copy_n(shapeOf(op).begin(), rank - 2, shape.begin());
    return withHeads(emit, emit.broadcast(value, shape));
  };
  std::array operands{operand(query.value), operand(key.value), operand(op.getRhs())};
  Value mask = emitMask(emit, scores->terms);
  TensorType type = typeOf(operands[0]);
  Value attention = emit.create<AttentionOp>(
      type.withShape(withExtent(type.getShape(), 3, shapeOf(op).back())), operands[0], operands[1],
      operands[2], mask ? withHeads(emit, mask) : mask, APFloat(scale));
  rewriter.replaceOp(op, emit.reshape(attention, shapeOf(op)));
  return success();
}

void populateAttentionPatterns(RewritePatternSet &patterns) { patterns.add(recognizeAttention); }

} // namespace itc::hir
