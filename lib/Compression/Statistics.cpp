//===- Statistics.cpp - What each layer sees of the calibration data ------===//

#include "Statistics.h"

#include "InputObserver.h"
#include "Padding.h"
#include "itc/Numerics/RowUse.h"
#include "itc/Support/Progress.h"

using namespace mlir;
using namespace itc;
using namespace itc::mir;

/// A deeper layer's covariance would take more than 256 MB, and is left out.
static constexpr int64_t mostCovarianceDepth = 8192;

SmallVector<WeightOp> itc::floatWeights(ModuleOp module) {
  return llvm::filter_to_vector(module.getOps<WeightOp>(), [](WeightOp weight) {
    return weight.getType().getHostType() == ElementType::F32;
  });
}

int64_t itc::pairRunOf(LayerOpInterface layer, const Extents &weightShape) {
  if (auto conv = dyn_cast<ConvOp>(*layer))
    return conv.isDepthwise() ? 0 : conv.getRunLength(weightShape);
  return isa<MatMulOp>(layer) ? weightShape.back() : 0;
}

Statistics itc::blankStatistics(ModuleOp module) {
  Statistics statistics;
  for (WeightOp weight : floatWeights(module)) {
    int64_t rows = weight.getExtents().front();
    statistics[weight.getName()].shape = {Floats(rows, 1), Floats(weight.getSize() / rows, 1)};
  }
  for (auto [number, layer] : llvm::enumerate(layersOf(module)))
    if (auto entry = statistics.find(layer.getWeightAttr().getValue()); entry != statistics.end())
      entry->second.uses.push_back({number});
  return statistics;
}

/// Water-filling over the rows of a table.
static void shapeByUse(WeightStatistics &weight, ArrayRef<InputObserver> observers) {
  Floats &factors = weight.shape.rowFactors;
  std::vector<double> counts(factors.size());
  for (const UseStatistics &use : weight.uses)
    std::ranges::transform(counts, observers[use.layer].rowCounts, counts.begin(), std::plus());
  std::vector<double> shares = predictRowUse(counts);
  // Quarters of an octave lose nothing that matters, and their steps cost few bits.
  for (auto [factor, share] : llvm::zip(factors, shares))
    factor = static_cast<float>(std::exp2(std::round(-2 * std::log2(share)) / 4));
  double typical = geometricMean(factors), noise = 0;
  for (auto [factor, share] : llvm::zip(factors, shares)) {
    factor /= static_cast<float>(typical);
    noise += share * square(factor);
  }
  weight.advantage = std::max(1 / noise, 1.0);
}

/// Divides the weights by the gains that their only input is multiplied by.
static void shapeByGains(WeightStatistics &weight, const InputObserver &observer,
                         const ActivationScheme &scheme) {
  weight.absorbsGains = true;
  weight.shape.gains = observer.perColumn(scheme.gains);
  Floats &factors = weight.shape.rowFactors;
  // A depthwise row has one input, and so its own step can follow that input's spread.
  if (observer.isDepthwise())
    for (auto [factor, deviation, gain] :
         llvm::zip(factors, observer.channels.deviations(), scheme.gains))
      factor = 1 / (deviation * gain);
  auto typical = static_cast<float>(geometricMean(factors) * geometricMean(weight.shape.gains));
  for (float &factor : factors)
    factor /= typical;
}

static double advantageOf(const StepShape &shape, ArrayRef<Feedback> feedback) {
  double plain = 0, shaped = 0;
  size_t groupRows = shape.rowFactors.size() / feedback.size();
  for (auto [group, factor] : llvm::enumerate(feedback)) {
    double rowFactor =
        rootMeanSquare(std::span(shape.rowFactors).subspan(group * groupRows, groupRows));
    for (size_t input = 0, depth = factor.order.size(); input < depth; ++input) {
      plain += factor.variances[input];
      shaped += factor.innovations[input] * square(rowFactor * shape.gains[group * depth + input]);
    }
  }
  return plain / shaped;
}

/// How closely fixed scales may follow each channel's own range. What is left is headroom for
/// quiet channels, whose ranges are known less well from fewer positions.
static double balanceFor(const InputObserver &observer) {
  constexpr int64_t manyPositions = 100'000;
  if (observer.isDepthwise())
    return 1;
  return observer.channels.rows >= manyPositions ? 0.8 : 0.5;
}

/// Sets each use's means and scheme, and the shape of the weight's steps.
static void summarize(WeightStatistics &weight, ArrayRef<LayerOpInterface> layers,
                      ArrayRef<InputObserver> observers) {
  if (llvm::all_of(weight.uses,
                   [&](const UseStatistics &use) { return isa<EmbeddingOp>(layers[use.layer]); })) {
    shapeByUse(weight, observers);
    return;
  }
  bool alone = weight.uses.size() == 1;
  for (UseStatistics &use : weight.uses) {
    const InputObserver &observer = observers[use.layer];
    use.means = observer.columnMeans();
    if (use.means.empty())
      continue;
    double balance = alone ? balanceFor(observer) : 0;
    use.scheme = hasFixedScales(layers[use.layer])
                     ? ActivationScheme::fixed(observer.channels, balance)
                     : ActivationScheme::dynamic(observer.channels, alone);
    use.typicalInput = geometricMean(observer.channels.deviations()) *
                       (alone ? geometricMean(use.scheme->gains) : 1);
    if (alone)
      shapeByGains(weight, observer, *use.scheme);
  }
}

namespace {
/// A covariance, and the weights that are rounded by it.
struct Pool {
  std::unique_ptr<Covariance> covariance;
  SmallVector<WeightStatistics *> weights;
};
} // namespace

/// A weight's uses pool their rows, if all of them multiply it alike. Products that read one
/// tensor, as a query and a key do, need its covariance only once.
static SmallVector<Pool> attachCovariances(ModuleOp module, Statistics &statistics,
                                           ArrayRef<LayerOpInterface> layers,
                                           MutableArrayRef<InputObserver> observers) {
  SmallVector<Pool> pools;
  DenseMap<Value, size_t> poolOfInput;
  for (WeightOp op : floatWeights(module)) {
    WeightStatistics &weight = statistics[op.getName()];
    int64_t depth = std::ssize(weight.shape.gains);
    bool alone = weight.uses.size() == 1;
    auto poolable = [&](const UseStatistics &use) {
      return !isa<EmbeddingOp>(layers[use.layer]) && (alone || observers[use.layer].groups == 1);
    };
    if (weight.uses.empty() || depth > mostCovarianceDepth || !llvm::all_of(weight.uses, poolable))
      continue;
    LayerOpInterface first = layers[weight.uses.front().layer];
    size_t position = pools.size();
    if (alone && isa<MatMulOp>(first))
      position = poolOfInput.try_emplace(first.getInput(), position).first->second;
    if (position == pools.size()) {
      pools.push_back(
          {std::make_unique<Covariance>(observers[weight.uses.front().layer].groups, depth)});
      for (const UseStatistics &use : weight.uses)
        observers[use.layer].covariance = pools.back().covariance.get();
    }
    pools[position].weights.push_back(&weight);
  }
  return pools;
}

Statistics itc::collectStatistics(ModuleOp module, Probe &probe, bool withCovariances,
                                  ThreadPool &pool) {
  bool generated = probe.samples().areGenerated;
  DataSet data = generated ? probe.samples().fitting.spread(1) : probe.samples().fitting;
  Statistics statistics = blankStatistics(module);
  SmallVector<LayerOpInterface> layers = layersOf(module);
  SmallVector<InputObserver, 0> observers;
  int64_t calls = llvm::sum_of(llvm::map_range(data.entries, std::mem_fn(&DataSet::Entry::calls)));
  for (LayerOpInterface layer : layers)
    observers.emplace_back(layer, calls);
  SmallVector<Pool> pools;
  if (withCovariances && !generated)
    pools = attachCovariances(module, statistics, layers, observers);

  std::vector<TensorSpec> inputs = hir::getInputs(hir::getMainFunction(module));
  Progress progress("observing layers", data.size() + std::ssize(pools));
  Padding padding(module);
  data.forEach([&](int64_t, const Stream &stream) {
    stream.play([&](const Sample &sample) {
      hir::Bindings sizes(inputs, sample);
      std::vector<bool> live = padding.findLive(sample), all;
      Probe::Watcher watcher{.onInput = [&](size_t number, const Tensor &input) {
        LayerOpInterface layer = layers[number];
        bool isPadded = !isa<ConvOp>(layer) && padding.covers(shapeOf(layer.getOutput()));
        observers[number].observe(input, sizes, isPadded ? live : all, pool);
      }};
      return probe.runner(watcher)(sample);
    });
    progress.advance();
  });
  for (auto &[name, weight] : statistics) {
    for (UseStatistics &use : weight.uses)
      use.rows =
          static_cast<double>(observers[use.layer].resultRows) / static_cast<double>(data.size());
    if (!generated)
      summarize(weight, layers, observers);
  }

  for (Pool &entry : pools)
    entry.covariance->flush(pool);
  pool.forEach(std::ssize(pools), [&](int64_t index) {
    auto &[covariance, weights] = pools[index];
    if (llvm::any_of(weights.front()->uses,
                     [](const UseStatistics &use) { return use.scheme.has_value(); })) {
      auto feedback = std::make_shared<std::vector<Feedback>>(
          std::move(*covariance).factor(weights.front()->shape.gains));
      for (WeightStatistics *weight : weights) {
        weight->feedback = feedback;
        weight->advantage = advantageOf(weight->shape, *feedback);
      }
    }
    progress.advance();
  });
  return statistics;
}
