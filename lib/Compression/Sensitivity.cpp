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
static constexpr int64_t candidatesPerSample = 12;

/// An error for each sample.
using Errors = std::vector<double>;

namespace {
class Prober {
public:
  Prober(Probe &probe, const Judge &judge, double workPerSample);

  Errors weightError(WeightOp weight, const WeightStatistics &statistics, bool isOnlyLookedUp);
  Errors activationError(const WeightStatistics &statistics);

private:
  Errors measure(const Probe::Watcher &watcher);

  Probe &probe;
  const Judge &judge;
  std::vector<Stream> samples;
  std::vector<Recording> references;
  /// The error of a typical sample, against that of the chosen ones.
  double typicalShare = 1;
  Random random{0};
};
} // namespace

Prober::Prober(Probe &probe, const Judge &judge, double workPerSample)
    : probe(probe), judge(judge) {
  auto count = static_cast<int64_t>(
      std::clamp<double>(workPerProbe / std::max(workPerSample, 1.0), leastSamples, mostSamples));
  bool hasClasses = judge.outputs().front().criterion.metric == Metric::KL;
  DataSet candidates =
      probe.samples().probing.spread(hasClasses ? candidatesPerSample * count : count);

  // Noise barely moves a classifier that is sure, so the probes go where the error will arise.
  std::vector<std::pair<double, int64_t>> doubts;
  Probe::Watcher nobody;
  Runner run = probe.runner(nobody);
  candidates.forEach([&](int64_t index, const Stream &stream) {
    Judge tally = judge;
    tally.addReference(stream, stream.record(run));
    doubts.emplace_back(tally.outputs().front().meanUncertainty(), index);
  });
  std::ranges::sort(doubts, std::greater());
  auto meanDoubt = [&] {
    return llvm::sum_of(llvm::make_first_range(doubts)) / static_cast<double>(doubts.size());
  };
  double overall = meanDoubt();
  doubts.resize(std::min<size_t>(doubts.size(), count));
  typicalShare = overall / meanDoubt();
  for (int64_t index : llvm::make_second_range(doubts))
    references.push_back(samples.emplace_back(candidates.entries[index].load()).record(run));
}

Errors Prober::measure(const Probe::Watcher &watcher) {
  Judge tally = judge;
  for (auto [sample, reference] : llvm::zip(samples, references))
    tally.add(sample, reference, probe.runner(watcher));
  Errors errors = tally.steadyErrors();
  for (double &error : errors)
    error *= typicalShare;
  return errors;
}

static const UseStatistics *findUse(const WeightStatistics &statistics, size_t layer) {
  auto use = std::ranges::find(statistics.uses, layer, &UseStatistics::layer);
  return use == statistics.uses.end() ? nullptr : &*use;
}

Errors Prober::weightError(WeightOp weight, const WeightStatistics &statistics,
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
  Errors errors = measure({});

  probe.replaceWeight(weight, clean);
  for (const UseStatistics &use : statistics.uses)
    if (!use.means.empty())
      probe.shiftBias(use.layer, {});
  return errors;
}

Errors Prober::activationError(const WeightStatistics &statistics) {
  return measure({.onInput = [&](size_t layer, const Tensor &input) {
    if (const UseStatistics *use = findUse(statistics, layer); use && use->scheme)
      use->scheme->simulate(input.values<float>());
  }});
}

/// A share for each sample, by which all have the same say in how layers compare, and the
/// errors still add up to their mean. Otherwise one or two samples would decide.
static std::vector<double> equalizingShares(ArrayRef<Errors> layers) {
  std::vector<double> totals(layers.empty() ? 0 : layers.front().size());
  for (const Errors &errors : layers)
    for (auto [total, error] : llvm::zip(totals, errors))
      total += std::isfinite(error) ? error : 0;
  auto moved = static_cast<double>(llvm::count_if(totals, [](double total) { return total > 0; }));
  double mean = llvm::sum_of(totals) / static_cast<double>(totals.size());
  for (double &total : totals)
    total = total > 0 ? mean / moved / total : 1 / static_cast<double>(totals.size());
  return totals;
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
  std::vector<Errors> ofWeights, ofActivations;
  for (WeightOp weight : weights) {
    const WeightStatistics &seen = statistics.at(weight.getName());
    bool isTable = llvm::all_of(seen.uses, isLookup);
    // Ranges from a lone sample would not hold for others.
    bool takesBytes = !isTable && probe.samples().fitting.size() > 1 &&
                      weight.getSize() / weight.getExtents().front() <= mostIntegerDepth &&
                      llvm::all_of(seen.uses, [&](const UseStatistics &use) {
                        return isLookup(use) || use.scheme;
                      });
    ofWeights.push_back(prober.weightError(weight, seen, isTable));
    ofActivations.push_back(takesBytes ? prober.activationError(seen) : Errors());
    progress.advance();
  }

  std::vector<double> shares = equalizingShares(ofWeights);
  auto pooled = [&](const Errors &errors) {
    return std::inner_product(errors.begin(), errors.end(), shares.begin(), 0.0);
  };
  for (auto [weight, noise, rounding] : llvm::zip(weights, ofWeights, ofActivations)) {
    weight.setSensitivityAttr(builder.getF64FloatAttr(pooled(noise) / square(noiseShare)));
    weight.setActivationErrorAttr(rounding.empty() ? nullptr
                                                   : builder.getF64FloatAttr(pooled(rounding)));
  }
}
