//===- Activations.cpp - Fitting a layer's inputs into bytes --------------===//

#include "itc/Numerics/Activations.h"

using namespace itc;

/// Gains keep so many significant bits.
static constexpr int gainBits = 4;
static constexpr int64_t mostExamples = 128;

bool itc::allFinite(std::span<const float> values) {
  unsigned bad = 0;
  for (float value : values)
    bad |= static_cast<unsigned>(!std::isfinite(value));
  return bad == 0;
}

ChannelStatistics::ChannelStatistics(int64_t channels)
    : lowest(channels), highest(channels), sums(channels), squares(channels) {}

void ChannelStatistics::add(std::span<const float> values) {
  size_t width = lowest.size();
  for (size_t first = 0; first < values.size(); first += width) {
    std::span<const float> row = values.subspan(first, width);
    if (!allFinite(row))
      continue;
    ++rows;
    if (std::ssize(examples) < mostExamples)
      examples.emplace_back(row.begin(), row.end());
    else if (int64_t slot = random.below(rows); slot < mostExamples)
      examples[slot].assign(row.begin(), row.end());
    for (size_t channel = 0; channel < width; ++channel) {
      float value = row[channel];
      lowest[channel] = value < lowest[channel] ? value : lowest[channel];
      highest[channel] = value > highest[channel] ? value : highest[channel];
      sums[channel] += value;
      squares[channel] += square(value);
    }
  }
}

Floats ChannelStatistics::means() const {
  Floats result(sums.size());
  std::ranges::transform(sums, result.begin(), [&](double sum) {
    return static_cast<float>(sum / std::max(static_cast<double>(rows), 1.0));
  });
  return result;
}

/// Lifts values that are far below the median, and makes all of them positive.
static Floats withFloor(Floats values, float share) {
  float floor =
      share * std::max(median(values), 1e-2F * static_cast<float>(rootMeanSquare(values)));
  for (float &value : values)
    value = floor > 1e-20F ? std::hypot(value, floor) : 1;
  return values;
}

Floats ChannelStatistics::deviations() const {
  double count = std::max(static_cast<double>(rows), 1.0);
  Floats result(sums.size());
  for (size_t channel = 0; channel < sums.size(); ++channel)
    result[channel] = static_cast<float>(
        std::sqrt(std::max(squares[channel] / count - square(sums[channel] / count), 0.0)));
  return withFloor(result, 0.3F);
}

ActivationScheme ActivationScheme::dynamic(const ChannelStatistics &statistics, bool balanced) {
  ActivationScheme scheme{true, statistics.means(), Floats(statistics.channels(), 1), 128};
  Floats deviations = statistics.deviations();
  double typical = geometricMean(deviations);
  for (int64_t channel = 0; channel < statistics.channels(); ++channel) {
    scheme.centers[channel] = roundWithin(scheme.centers[channel], deviations[channel] / 4);
    if (balanced)
      scheme.gains[channel] = roundUpToBits(std::sqrt(typical / deviations[channel]), gainBits);
  }

  // What follows a ReLU or a GELU is nearly all on one side, and gains a bit from this.
  auto noise = [&](int zeroPoint) {
    scheme.zeroPoint = zeroPoint;
    double sum = 0;
    for (const Floats &row : statistics.examples)
      sum += square(scheme.scaleOf(row));
    return sum;
  };
  scheme.zeroPoint = std::ranges::min({128, 96, 160, 64, 192, 32, 224, 16, 240}, {}, noise);
  return scheme;
}

ActivationScheme ActivationScheme::fixed(const ChannelStatistics &statistics, double balance) {
  ActivationScheme scheme{false, Floats(statistics.channels()), Floats(statistics.channels())};
  double below = rootMeanSquare(statistics.lowest), above = rootMeanSquare(statistics.highest);
  if (below > 0)
    scheme.zeroPoint =
        std::clamp(static_cast<int>(std::lround(255 * below / (below + above))), 1, 254);

  Floats steps(statistics.channels());
  for (int64_t channel = 0; channel < statistics.channels(); ++channel)
    steps[channel] =
        std::max(statistics.highest[channel] / static_cast<float>(255 - scheme.zeroPoint),
                 -statistics.lowest[channel] / static_cast<float>(std::max(scheme.zeroPoint, 1)));
  double coarsest = std::ranges::max(steps);
  steps = withFloor(steps, 0.3F);
  for (int64_t channel = 0; channel < statistics.channels(); ++channel) {
    double step =
        std::pow(steps[channel], balance) * std::pow(coarsest > 1e-20 ? coarsest : 1, 1 - balance);
    // Rounding a negative number up rounds the gain down, so that the range still fits.
    scheme.gains[channel] = -roundUpToBits(-1 / step, gainBits);
  }
  return scheme;
}

float ActivationScheme::scaleOf(std::span<const float> row) const {
  float lowest = 0, highest = 0;
  for (size_t channel = 0; channel < row.size(); ++channel) {
    float value = (row[channel] - centers[channel]) * gains[channel];
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  }
  return std::max({lowest / static_cast<float>(-zeroPoint),
                   highest / static_cast<float>(255 - zeroPoint), 1e-30F});
}

void ActivationScheme::simulate(std::span<float> values) const {
  size_t width = gains.size();
  auto zero = static_cast<float>(zeroPoint);
  for (size_t first = 0; first < values.size(); first += width) {
    std::span<float> row = values.subspan(first, width);
    float rowGain = perRow ? 1 / scaleOf(row) : 1;
    for (size_t channel = 0; channel < width; ++channel) {
      float gain = gains[channel] * rowGain;
      float level = std::nearbyint((row[channel] - centers[channel]) * gain);
      row[channel] = std::clamp(level, -zero, 255 - zero) / gain + centers[channel];
    }
  }
}
