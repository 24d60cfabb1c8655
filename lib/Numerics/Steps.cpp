//===- Steps.cpp - The step of each row -----------------------------------===//

#include "itc/Numerics/Rounding.h"

#include "itc/Support/Trellis.h"

#include <Eigen/Core>

using namespace itc;

/// The largest weight of a row is put here rather than at 127: feedback moves weights.
static constexpr float fullScale = 124;
/// Rows that share the layer's step cost nothing, so it is kept finely. The others'
/// steps cost a few bits each.
static constexpr int layerStepBits = 8;
static constexpr int rowStepBits = 5;
/// A row of zeros, or of subnormal numbers, still needs a step to divide by.
static constexpr double leastStep = 1e-30;

static Eigen::Map<const Eigen::ArrayXf> asArray(std::span<const float> values) {
  return {values.data(), std::ssize(values)};
}

static Floats balancedRow(const WeightMatrix &weights, const StepShape &shape, int64_t row) {
  Floats values(weights.columns());
  std::ranges::transform(weights.row(row), weights.ofGroup(shape.gains, row), values.begin(),
                         std::divides());
  return values;
}

static float peakOf(std::span<const float> row, int64_t pairRun) {
  float peak = asArray(row).abs().maxCoeff();
  for (int64_t run = 0; pairRun > 0 && run < std::ssize(row); run += pairRun)
    for (int64_t at = 0; at + 1 < pairRun; at += 2)
      peak = std::max(peak, std::abs(row[run + at] + row[run + at + 1]));
  return peak;
}

double itc::finestStep(const WeightMatrix &weights, const StepShape &shape, int64_t pairRun) {
  double sum = 0;
  for (int64_t row = 0; row < weights.rows; ++row)
    sum += peakOf(balancedRow(weights, shape, row), pairRun) / fullScale / shape.rowFactors[row];
  return sum / static_cast<double>(weights.rows);
}

int64_t itc::affordablePairRun(const WeightMatrix &weights, const StepShape &shape,
                               int64_t pairRun) {
  // Independent neighbours cost the root of 2 at most, and equal ones 2.
  constexpr double mostCost = 1.5;
  return pairRun > 0 &&
                 finestStep(weights, shape, pairRun) <= mostCost * finestStep(weights, shape, 0)
             ? pairRun
             : 0;
}

bool itc::fitsHalf(std::span<const float> weights) {
  // Under the lower bound, typical weights would be subnormal.
  constexpr float largestHalf = 65504, leastPeak = 0x1p-12;
  float peak = peakOf(weights, 0);
  return peak <= largestHalf && (peak >= leastPeak || peak == 0);
}

/// The step with the least squared error, of those from one that just fits the row down
/// to an eighth of that.
static float clippingStep(std::span<const float> row, IntegerRange range) {
  constexpr int candidates = 25;
  auto lowest = static_cast<float>(range.lowest()), highest = static_cast<float>(range.highest());
  double widest = std::max<double>(peakOf(row, 0) / highest, leastStep);
  std::pair<double, float> best(INFINITY, 0);
  for (int candidate = 0; candidate < candidates; ++candidate) {
    float step = roundUpToBits(widest * std::exp2(-candidate / 8.0), rowStepBits);
    Eigen::ArrayXf levels = asArray(row) / step;
    float squares = (levels - levels.rint().max(lowest).min(highest)).square().sum();
    best = std::min(best, {squares * square(step), step});
  }
  return best.second;
}

Floats itc::chooseSteps(const WeightMatrix &weights, const StepShape &shape,
                        std::optional<double> step, IntegerRange range, ThreadPool &pool) {
  Floats steps(weights.rows);
  bool shared = std::ranges::min(shape.rowFactors) == std::ranges::max(shape.rowFactors);
  pool.forEach(weights.rows, [&](int64_t row) {
    Floats values = balancedRow(weights, shape, row);
    float wanted = roundUpToBits(std::max(step.value_or(0) * shape.rowFactors[row], leastStep),
                                 shared ? layerStepBits : rowStepBits + 1);
    float fitting = range.bits == 8
                        ? roundUpToBits(peakOf(values, range.pairRun) / fullScale, rowStepBits)
                        : clippingStep(values, range);
    steps[row] = std::max(wanted, fitting);
  });
  return steps;
}

/// Whether so many weights are next to zero that plain rounding, which gives them away, wins.
/// On the trellis half of them must be odd, and each then loses seven times what others gain.
static bool isPeaked(std::span<const float> row, float step) {
  Eigen::ArrayXf magnitudes = asArray(row).abs();
  auto excess = 2 * (magnitudes < step / 4).count() - (magnitudes < step / 2).count();

  return 7 * excess > std::ssize(row);
}

std::vector<uint8_t> itc::chooseTrellisRows(const WeightMatrix &weights, const StepShape &shape,
                                            Floats &steps, IntegerRange range, ThreadPool &pool) {
  constexpr int64_t leastColumns = 16;
  std::vector<uint8_t> chosen(weights.rows);
  if (std::ssize(weights.values) < trellis::leastWeights || weights.columns() < leastColumns ||
      std::ssize(shape.gains) != weights.columns())
    return chosen;
  pool.forEach(weights.rows, [&](int64_t row) {
    Floats values = balancedRow(weights, shape, row);
    float step = roundUpToBits(steps[row] * trellis::stepRatio, layerStepBits);
    if (peakOf(values, range.pairRun) <= fullScale * step && !isPeaked(values, steps[row])) {
      chosen[row] = 1;
      steps[row] = step;
    }
  });
  return chosen;
}
