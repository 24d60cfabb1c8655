//===- Quantize.cpp - Applying each weight's planned precision ------------===//

#include "Stages.h"
#include "itc/Compression/Rewriting.h"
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
  int64_t activationBits;
};
} // namespace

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

/// The constants with which one use of the weight computes what it did in floats.
static StoredLayer constantsFor(LayerOpInterface layer, const Rounded &weight,
                                const UseStatistics &use) {
  if (isa<EmbeddingOp>(layer))
    return {.scales = Tensor::floats(weight.steps), .bias = biasOf(layer)};
  bool isInteger = weight.activationBits < 32;
  if (isInteger && !use.scheme)
    fail("layer '", layer.getLayerName().str(), "' is planned with ", weight.activationBits,
         "-bit activations, which need calibration data that reaches it");
  StoredLayer stored{.activationBits = weight.activationBits};
  Floats scales = weight.steps;
  if (use.scheme && (isInteger || weight.statistics.absorbsGains)) {
    // Sixteen bits can spare two for inputs beyond the calibrated range.
    float headroom = weight.activationBits == 16 && !use.scheme->perRow ? 4 : 1;
    stored.gains = Tensor::floats(use.scheme->gains);
    for (float &gain : stored.gains->values<float>())
      gain /= headroom;
    stored.zeroPoint = use.scheme->zeroPoint;
    if (isInteger && use.scheme->perRow)
      stored.centers = Tensor::floats(use.scheme->centers);
    // A shared weight's inputs each have one gain for all channels.
    for (float &scale : scales)
      scale = scale * headroom / (weight.statistics.absorbsGains ? 1 : use.scheme->gains.front());
  }
  stored.scales = Tensor::floats(scales);
  stored.bias = Tensor::floats(correctedBias(layer, weight, use, stored.centers.has_value()));
  return stored;
}

static void quantizeToIntegers(WeightOp weight, const WeightStatistics &statistics,
                               ArrayRef<LayerOpInterface> layers, ThreadPool &pool) {
  Tensor tensor = weight.getTensor();
  Rounded rounded{asMatrix(tensor),
                  statistics,
                  {},
                  {},
                  static_cast<int64_t>(weight.getActivationBits().value_or(32))};
  if (!allFinite(rounded.original.values))
    fail("the weight '", weight.getName().str(), "' is not finite, and so has no integers");
  std::optional<double> step;
  IntegerRange range{static_cast<int>(weight.getBits().value_or(8))};
  if (weight.getStepAttr()) {
    step = weight.getStepAttr().getValueAsDouble();
    for (const UseStatistics &use : statistics.uses)
      range.pairRun =
          std::max(range.pairRun,
                   rounded.activationBits == 32 ? 0 : pairRunOf(layers[use.layer], tensor.shape()));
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

  for (const UseStatistics &use : statistics.uses)
    surroundIntegers(layers[use.layer], constantsFor(layers[use.layer], rounded, use));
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
  // Sixteen bits add little to the error of a model that has bytes anywhere.
  if (llvm::any_of(weights, [](WeightOp weight) { return weight.getActivationBits() == 8; }))
    module.walk([](AttentionOp attention) { attention.setWords(true); });
  module.walk([](ConstantOp constant) {
    if (constant->use_empty())
      constant.erase();
  });
}
