//===- Quantize.cpp - Applying each weight's planned precision ------------===//

#include "Stages.h"
#include "itc/Dialect/MIR/IR/MapBuilder.h"
#include "itc/Support/Error.h"
#include "itc/Support/Progress.h"

using namespace mlir;
using namespace itc;
using namespace itc::mir;

namespace {
/// A weight that has been rounded, for rewriting its uses.
struct Rounded {
  WeightMatrix original;
  const WeightStatistics &statistics;
  Floats steps;
  Tensor integers;
  /// What the layers get their inputs as.
  ElementType inputType;
};
} // namespace

static Value constantOf(ExprBuilder &builder, const Floats &values) {
  return ConstantOp::create(builder, Tensor::floats(values));
}

/// The bias with which the layer's mean output is the float layer's. It also makes up for
/// the centers that are taken off the input.
static Floats correctedBias(LayerOpInterface layer, const Rounded &weight, const UseStatistics &use,
                            bool isCentered) {
  Floats bias = biasOf(layer).toVector<float>();
  int64_t depth = weight.original.columns();
  for (int64_t row = 0; row < weight.original.rows && use.scheme; ++row) {
    std::span<const float> means = weight.original.ofGroup(use.means, row);
    std::span<const float> gains = weight.original.ofGroup(weight.statistics.shape.gains, row);
    double sum = bias[row];
    for (int64_t column = 0; column < depth; ++column) {
      double rounded = weight.integers.values<int8_t>()[row * depth + column] * weight.steps[row] *
                       gains[column];
      sum += double{weight.original.row(row)[column]} * means[column] -
             rounded * (means[column] - (isCentered ? use.scheme->centers[column] : 0));
    }
    // Far finer than what one step of one weight does to the output.
    bias[row] = roundWithin(sum, weight.steps[row] * use.typicalInput / 16);
  }
  return bias;
}

/// Makes the later readers of a convolution's input read its bytes instead.
static void shareBytes(ExprBuilder &builder, LayerOpInterface layer, Value bytes,
                       const ActivationScheme &scheme) {
  SmallVector<OpOperand *> uses = usesSharingInput(layer);
  if (uses.empty())
    return;
  Floats steps;
  for (float gain : scheme.gains)
    steps.push_back(roundUpToBits(1 / gain, /*bits=*/16));
  Value restored = buildMap(
      builder, typeOf(layer.getInput()), {bytes, constantOf(builder, steps)}, [&](Exprs in) {
        return (in[0].convert<arith::ExtUIOp>(builder.getI32Type()) - scheme.zeroPoint)
                   .convert<arith::SIToFPOp>(builder.getF32Type()) *
               in[1];
      });
  for (OpOperand *use : uses)
    use->set(restored);
}

/// Gives the layer its input as the integers expect it. Returns the scale of each row, if
/// rows have their own.
static Value prepareInput(ExprBuilder &builder, LayerOpInterface layer,
                          const ActivationScheme &scheme, ElementType type) {
  Value input = layer.getInput();
  Value gains = constantOf(builder, scheme.gains);
  hir::TensorType bytes = typeOf(input).withElementType(type);
  if (isFloat(type)) {
    layer.getInputOperand().set(
        buildMap(builder, typeOf(input), {input, gains}, [](Exprs in) { return in[0] * in[1]; }));
    return {};
  }
  layer->setAttr("zero_point", builder.getI64IntegerAttr(scheme.zeroPoint));
  if (!scheme.perRow) {
    Value quantized = QuantizeOp::create(builder, bytes, input, gains, scheme.zeroPoint);
    if (type == ElementType::U8)
      shareBytes(builder, layer, quantized, scheme);
    layer.getInputOperand().set(quantized);
    return {};
  }
  hir::TensorType scales =
      typeOf(input).withShape(hir::withExtent(shapeOf(input), bytes.getRank() - 1, 1));
  auto rows = QuantizeRowsOp::create(builder, bytes, scales, input,
                                     constantOf(builder, scheme.centers), gains, scheme.zeroPoint);
  layer.getInputOperand().set(rows.getResult());
  return rows.getScale();
}

/// Replaces a layer's result by a map of it and of `others`.
static void rescale(ExprBuilder &builder, LayerOpInterface layer, SmallVector<Value> others,
                    function_ref<Expr(Exprs)> body) {
  others.insert(others.begin(), layer.getOutput());
  Value result = buildMap(builder, typeOf(layer.getOutput()), others, body);
  layer.getOutput().replaceAllUsesExcept(result, result.getDefiningOp());
  layer.getBiasMutable().clear();
}

static void rewriteProduct(LayerOpInterface layer, const Rounded &weight,
                           const UseStatistics &use) {
  ExprBuilder builder(layer.getLoc(), layer);
  bool isInteger = !isFloat(weight.inputType);
  if (isInteger && !use.scheme)
    fail("layer '", layer.getLayerName().str(), "' is planned with ",
         8 * byteWidth(weight.inputType),
         "-bit activations, which need calibration data that reaches it");
  Floats scales = weight.steps;
  Value rowScales;
  if (use.scheme && (isInteger || weight.statistics.absorbsGains)) {
    rowScales = prepareInput(builder, layer, *use.scheme, weight.inputType);
    // A shared weight's inputs each have one gain for all channels.
    if (!weight.statistics.absorbsGains)
      for (float &scale : scales)
        scale /= use.scheme->gains.front();
  }
  SmallVector<Value> operands{
      constantOf(builder, scales),
      constantOf(builder, correctedBias(layer, weight, use, rowScales != nullptr))};
  if (rowScales)
    operands.push_back(rowScales);
  builder.setInsertionPointAfter(layer);
  rescale(builder, layer, operands,
          [&](Exprs in) { return fma(rowScales ? in[0] * in[3] : in[0], in[1], in[2]); });
}

static void rewriteEmbedding(LayerOpInterface layer, const Rounded &weight) {
  ExprBuilder builder(layer.getLoc(), layer);
  Value steps = constantOf(builder, weight.steps);
  Shape column = shapeOf(layer.getInput());
  column.emplace_back(1);
  SmallVector<Value> operands{buildReshape(builder, layer.getInput(), column),
                              ConstantOp::create(builder, biasOf(layer))};
  builder.setInsertionPointAfter(layer);
  rescale(builder, layer, operands,
          [&](Exprs in) { return fma(in[0], elementOf(builder, steps, in[1]), in[2]); });
}

static void quantizeToIntegers(WeightOp weight, const WeightStatistics &statistics,
                               ArrayRef<LayerOpInterface> layers, ThreadPool &pool) {
  Tensor tensor = weight.getTensor();
  Rounded rounded{asMatrix(tensor), statistics, {}, {}, ElementType::F32};
  if (uint64_t bits = weight.getActivationBits().value_or(32); bits < 32)
    rounded.inputType = bits == 8 ? ElementType::U8 : ElementType::U16;
  if (!allFinite(rounded.original.values))
    fail("the weight '", weight.getName().str(), "' is not finite, and so has no integers");
  std::optional<double> step;
  IntegerRange range{static_cast<int>(weight.getBits().value_or(8))};
  if (weight.getStepAttr()) {
    step = weight.getStepAttr().getValueAsDouble();
    for (const UseStatistics &use : statistics.uses)
      range.pairRun =
          std::max(range.pairRun,
                   isFloat(rounded.inputType) ? 0 : pairRunOf(layers[use.layer], tensor.shape()));
    range.pairRun = affordablePairRun(rounded.original, statistics.shape, range.pairRun);
  }
  rounded.steps = chooseSteps(rounded.original, statistics.shape, step, range, pool);
  std::vector<uint8_t> onTrellis;
  if (step && range.bits == 8)
    onTrellis = chooseTrellisRows(rounded.original, statistics.shape, rounded.steps, range, pool);
  rounded.integers =
      roundWeights(rounded.original, statistics.shape, rounded.steps, range,
                   statistics.feedback ? std::span<const Feedback>(*statistics.feedback)
                                       : std::span<const Feedback>(),
                   pool, onTrellis);
  weight.setTensor(rounded.integers);
  if (step)
    weight.setBits(widthOf(rounded.integers.values<int8_t>()));

  for (const UseStatistics &use : statistics.uses) {
    if (isa<EmbeddingOp>(layers[use.layer]))
      rewriteEmbedding(layers[use.layer], rounded);
    else
      rewriteProduct(layers[use.layer], rounded, use);
  }
}

void itc::quantize(ModuleOp module, const Statistics &statistics, ThreadPool &pool) {
  SmallVector<WeightOp> weights = floatWeights(module);
  SmallVector<LayerOpInterface> layers = layersOf(module);
  Progress progress("rounding weights", std::ssize(weights));
  for (WeightOp weight : weights) {
    uint64_t bits = weight.getBits().value_or(32);
    if (bits <= 8) {
      quantizeToIntegers(weight, statistics.at(weight.getName()), layers, pool);
    } else if (bits == 16) {
      Tensor tensor = weight.getTensor();
      if (!fitsHalf(asMatrix(tensor).values))
        fail("the weight '", weight.getName().str(), "' is outside the range of float16");
      weight.setTensor(tensor.cast(ElementType::F16));
    }
    if (bits > 8 && weight.getActivationBits())
      weight.setActivationBits(32);
    progress.advance();
  }
  module.walk([](ConstantOp constant) {
    if (constant->use_empty())
      constant.erase();
  });
}
