//===- TensorDistance.cpp - How far one tensor is from another ------------===//

#include "itc/Numerics/TensorDistance.h"

#include <Eigen/Core>
#include <bit>
#include <numeric>

using namespace itc;
using Eigen::ArrayXf;

static constexpr float tiny = 1e-9F, huge = 1e9F;

static Eigen::Map<ArrayXf> arrayOf(const Tensor &floats) {
  return {floats.values<float>().data(), floats.size()};
}

static double sumOfSquares(const auto &values) {
  return values.template cast<double>().square().sum();
}

std::pair<double, double> itc::noiseAndSignal(const Tensor &reference, const Tensor &candidate) {
  return {sumOfSquares(arrayOf(candidate) - arrayOf(reference)), sumOfSquares(arrayOf(reference))};
}

static ArrayXf finiteValues(const Tensor &tensor) {
  return arrayOf(tensor.cast(ElementType::F32)).unaryExpr([](float value) {
    return std::isnan(value) ? tiny : std::isinf(value) ? std::copysign(huge, value) : value;
  });
}

/// Of values that are not negative, whose bits are therefore in their order. With an even count,
/// the mean of the middle two.
static double exactMedian(const ArrayXf &values) {
  // Counting the leading bits leaves few values to select among.
  constexpr int droppedBits = 20;
  auto bucketOf = [](float value) { return std::bit_cast<uint32_t>(value) >> droppedBits; };
  std::array<int64_t, (1 << (32 - droppedBits)) + 1> below{};
  for (float value : values)
    ++below[bucketOf(value) + 1];
  std::partial_sum(below.begin(), below.end(), below.begin());
  auto bucketAt = [&](int64_t rank) {
    return static_cast<uint32_t>(std::ranges::upper_bound(below, rank) - below.begin() - 1);
  };
  uint32_t first = bucketAt((values.size() - 1) / 2), last = bucketAt(values.size() / 2);
  std::vector<float> near;
  std::ranges::copy_if(values, std::back_inserter(near),
                       [&](float value) { return bucketOf(value) - first <= last - first; });

  auto middle = near.begin() + (values.size() / 2 - below[first]);
  std::ranges::nth_element(near, middle);
  return values.size() % 2 == 1 ? *middle
                                : (double{*middle} + *std::max_element(near.begin(), middle)) / 2;
}

std::array<double, distanceNames.size()> itc::measureDistances(const Tensor &reference,
                                                               const Tensor &candidate) {
  ArrayXf before = finiteValues(reference), after = finiteValues(candidate);
  double noise = sumOfSquares(after - before), signal = sumOfSquares(before),
         other = sumOfSquares(after);
  double cosine = signal == 0 || other == 0
                      ? static_cast<double>(signal == other)
                      : (signal + other - noise) / 2 / std::sqrt(signal) / std::sqrt(other);
  ArrayXf terms = before.max(0) * ((before.max(0) + tiny) / (after.max(0) + tiny)).log();
  auto count = static_cast<double>(before.size());
  return {noise / count, exactMedian((after - before).abs() / (before.abs() + 1e-6F)), cosine,
          terms.cast<double>().sum(), signal / count / (noise / count + tiny)};
}
