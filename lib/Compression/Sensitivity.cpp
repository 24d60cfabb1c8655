//===- Sensitivity.cpp - The model's error under noise in each layer ------===//

#include "Stages.h"
#include "itc/Numerics/Pairs.h"
#include "itc/Support/Progress.h"

using namespace mlir;
using namespace itc;
using namespace itc::mir;

/// The noise, against the weights' deviation: small enough for the error to be quadratic
/// in it, and large enough to stand out of float rounding.
static constexpr double noiseShare = 0.02;

/// Probes run on as many samples as take about this many multiplications, within bounds.
static constexpr double workPerProbe = 1.5e10;
static constexpr int64_t leastSamples = 8, mostSamples = 32;

namespace {
class Prober {
public:
  Prober(Probe &probe, const Judge &judge, double workPerSample);

  double weightError(WeightOp weight, const WeightStatistics &statistics, bool isOnlyLookedUp);
  double activationError(const WeightStatistics &statistics);

private:
  double measure(const Probe::Watcher &watcher);

  Probe &probe;
  const Judge &judge;
  std::vector<Sample> samples;
  std::vector<std::vector<Tensor>> references;
  Random random{0};
};
} // namespace

Prober::Prober(Probe &probe, const Judge &judge, double workPerSample)
    : probe(probe), judge(judge) {
  auto count = static_cast<int64_t>(
      std::clamp<double>(workPerProbe / std::max(workPerSample, 1.0), leastSamples, mostSamples));
  probe.samples().fitting.spread(count).forEach([&](int64_t, const Sample &sample) {
    samples.push_back(sample);
    references.push_back(probe.run(sample));
  });
}

double Prober::measure(const Probe::Watcher &watcher) {
  Judge tally = judge;
  for (auto [sample, reference] : llvm::zip(samples, references))
    tally.add(reference, probe.run(sample, watcher));
  return tally.steadyError();
}

static const UseStatistics *findUse(const WeightStatistics &statistics, size_t layer) {
  auto use = std::ranges::find(statistics.uses, layer, &UseStatistics::layer);
  return use == statistics.uses.end() ? nullptr : &*use;
}

double Prober::weightError(WeightOp weight, const WeightStatistics &statistics,
                           bool isOnlyLookedUp) {
  Tensor clean = weight.getTensor();
  auto strength = static_cast<float>(noiseShare * rootMeanSquare(asMatrix(clean).values));
  // A table can be huge, and only the rows that are looked up need noise.
  if (isOnlyLookedUp)
    return measure({.onLookup = [&](size_t layer, const Tensor &rows) {
      if (findUse(statistics, layer))
        for (float &value : rows.values<float>())
          value += strength * random.noise();
    }});

  Tensor noise = Tensor::uninitialized(ElementType::F32, clean.shape());
  std::ranges::generate(noise.values<float>(), [&] { return strength * random.noise(); });
  WeightMatrix matrix = asMatrix(noise);
  for (const UseStatistics &use : statistics.uses) {
    Floats shift(matrix.rows);
    for (int64_t row = 0; row < matrix.rows && !use.means.empty(); ++row)
      shift[row] = -std::inner_product(matrix.row(row).begin(), matrix.row(row).end(),
                                       matrix.ofGroup(use.means, row).begin(), 0.0F);
    if (!use.means.empty())
      probe.shiftBias(use.layer, shift);
  }
  std::ranges::transform(matrix.values, clean.values<float>(), noise.values<float>().begin(),
                         std::plus());
  probe.replaceWeight(weight, noise);
  double error = measure({});

  probe.replaceWeight(weight, clean);
  for (const UseStatistics &use : statistics.uses)
    if (!use.means.empty())
      probe.shiftBias(use.layer, {});
  return error;
}

double Prober::activationError(const WeightStatistics &statistics) {
  return measure({.onInput = [&](size_t layer, const Tensor &input) {
    if (const UseStatistics *use = findUse(statistics, layer); use && use->scheme)
      use->scheme->simulate(input.values<float>());
  }});
}

void itc::measureSensitivity(ModuleOp module, Probe &probe, const Statistics &statistics,
                             const Judge &judge) {
  Builder builder(module);
  SmallVector<WeightOp> weights = floatWeights(module);
  SmallVector<LayerOpInterface> layers = layersOf(module);
  auto isLookup = [&](const UseStatistics &use) { return isa<EmbeddingOp>(layers[use.layer]); };
  double totalWork = 0;
  for (WeightOp weight : weights) {
    double work = 0;
    for (const UseStatistics &use : statistics.at(weight.getName()).uses)
      work += use.rows *
              static_cast<double>(isLookup(use) ? weight.getExtents().back() : weight.getSize());
    weight.setWorkAttr(builder.getF64FloatAttr(work));
    totalWork += work;
  }

  Prober prober(probe, judge, totalWork);
  Progress progress("probing sensitivity", std::ssize(weights));
  for (WeightOp weight : weights) {
    const WeightStatistics &seen = statistics.at(weight.getName());
    double error = prober.weightError(weight, seen, llvm::all_of(seen.uses, isLookup));
    weight.setSensitivityAttr(builder.getF64FloatAttr(error / square(noiseShare)));
    weight.removeActivationErrorAttr();
    bool fitsSums = weight.getSize() / weight.getExtents().front() <= mostIntegerDepth;
    if (fitsSums && !llvm::all_of(seen.uses, isLookup) &&
        llvm::all_of(seen.uses,
                     [&](const UseStatistics &use) { return isLookup(use) || use.scheme; }))
      weight.setActivationErrorAttr(builder.getF64FloatAttr(prober.activationError(seen)));
    progress.advance();
  }
}
