//===- Layers.cpp - Products, windows and embeddings ----------------------===//

#include "Lowering.h"

#include "itc/Support/Error.h"

using namespace mlir;
using namespace itc;
using namespace itc::lowering;
using hir::shapeOf;

std::pair<FlatSymbolRefAttr, StringAttr> Weights::add(const Tensor &tensor, StringAttr layer,
                                                      StringRef kind) {
  std::string stem = layer ? layer.str() : kind.str();
  std::string name = stem;
  for (int suffix = 1; symbols.lookup(name) || !names.insert(name).second; ++suffix)
    name = cat(stem, "_", suffix);

  OpBuilder builder(function);
  auto weight = mir::WeightOp::create(builder, function.getLoc(), name, tensor);
  auto [twin, isNew] = byContent.try_emplace({weight.getValue(), weight.getType()}, weight);
  if (!isNew)
    weight.erase();
  return {FlatSymbolRefAttr::get(twin->second), isNew ? nullptr : builder.getStringAttr(name)};
}

/// The elements of a constant that can be a weight.
static std::optional<Tensor> weightOf(Value value) {
  auto constant = value.getDefiningOp<mir::ConstantOp>();
  if (!constant || product(shapeOf(value)) == 0)
    return std::nullopt;
  return constant.getTensor();
}

static Value withContiguousRows(ExprBuilder &builder, Value value) {
  return mir::Strided::of(value).layout.hasContiguousRows() ? value
                                                            : mir::buildCopy(builder, value);
}

/// A layer keeps its bias only if that is a constant.
static Value ifConstant(Value bias) {
  return bias && bias.getDefiningOp<mir::ConstantOp>() ? bias : Value();
}

/// Adds `bias`, if there is one, unless the op that made `sums` has done so.
static Value addRemainingBias(ExprBuilder &builder, Value sums, Value bias) {
  auto layer = sums.getDefiningOp<mir::LayerOpInterface>();
  if (!bias || (layer && layer.getBias()))
    return sums;
  return mir::buildMap(builder, hir::typeOf(sums), {sums, bias},
                       [](Exprs in) { return in[0] + in[1]; });
}

Value lowering::lower(ExprBuilder &builder, hir::MatMulOp op, Weights &weights) {
  Value lhs = withContiguousRows(builder, op.getLhs());
  if (std::optional<Tensor> matrix = weightOf(op.getRhs()); matrix && matrix->rank() == 2) {
    auto [weight, layer] =
        weights.add(matrix->transposed(Extents{1, 0}), op.getLayerAttr(), "matmul");
    return addRemainingBias(
        builder,
        mir::MatMulOp::create(builder, op.getType(), lhs, weight, ifConstant(op.getBias()), layer),
        op.getBias());
  }
  auto batched = [&](Value operand) {
    Shape shape = shapeOf(op);
    std::copy(shapeOf(operand).end() - 2, shapeOf(operand).end(), shape.end() - 2);
    return mir::buildBroadcast(builder, operand, shape);
  };
  Value left = batched(lhs);
  return addRemainingBias(
      builder, mir::BatchMatMulOp::create(builder, op.getType(), left, batched(op.getRhs())),
      op.getBias());
}

Value lowering::lower(ExprBuilder &builder, hir::ConvOp op, Weights &weights) {
  Frame frame = Frame::channelsLast(builder, op.getType().getRank());
  std::optional<Tensor> filter = weightOf(op.getFilter());
  assert(filter && "other convolutions have been decomposed");
  auto [weight, layer] =
      weights.add(filter->transposed(frame.getOrder()), op.getLayerAttr(), "conv");
  Value input = mir::makeDense(builder, frame.enter(op.getInput()));
  Value sums = mir::ConvOp::create(builder, frame.enter(op.getType()), input, weight.getValue(),
                                   ifConstant(op.getBias()), layer, op.getStrides(),
                                   op.getDilations(), op.getLowAttr(), op.getGroups());
  return frame.leave(addRemainingBias(builder, sums, op.getBias()));
}

Value lowering::lower(ExprBuilder &builder, hir::EmbeddingOp op, Weights &weights) {
  std::optional<Tensor> table = weightOf(op.getTable());
  assert(table && "other embeddings have been decomposed");
  auto [weight, layer] = weights.add(*table, op.getLayerAttr(), "embedding");
  std::string message = cat("the index {0} is out of range for '",
                            (layer ? layer : weight.getAttr()).str(), "', which has {1} rows");
  Value indices = checkIndices(builder, op.getIndices(), table->shape().front(), message);
  return mir::EmbeddingOp::create(builder, op.getType(), indices, weight, /*bias=*/nullptr, layer);
}

Value lowering::lower(ExprBuilder &builder, hir::PoolOp op) {
  Frame frame = Frame::channelsLast(builder, op.getType().getRank());
  return frame.leave(mir::PoolOp::create(
      builder, frame.enter(op.getType()), combiningKind(op.getKind(), ElementType::F32),
      mir::makeDense(builder, frame.enter(op.getInput())), op.getWindow(), op.getStrides(),
      op.getDilations(), op.getLowAttr()));
}

Value lowering::lower(ExprBuilder &builder, hir::AttentionOp op) {
  Frame headsInside(builder, {0, 2, 1, 3});
  Value query = withContiguousRows(builder, op.getQuery());
  Value mask = op.getMask();
  if (mask)
    mask = mir::buildBroadcast(builder, mask,
                               hir::withExtent(shapeOf(query), 3, shapeOf(op.getKey())[2]));
  return headsInside.leave(mir::AttentionOp::create(builder, headsInside.enter(op.getType()), query,
                                                    op.getKey(), op.getValue(), mask,
                                                    op.getScaleAttr()));
}
