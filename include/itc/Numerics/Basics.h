//===- Basics.h - Small numerical tools -----------------------------------===//

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <vector>

namespace itc {

using Floats = std::vector<float>;

/// A weight as a row-major matrix, with a row for each output channel.
struct WeightMatrix {
  std::span<const float> row(int64_t index) const {
    return values.subspan(index * columns(), columns());
  }
  int64_t columns() const { return std::ssize(values) / rows; }
  /// A row's part of something that has a value for each column of each group of rows.
  std::span<const float> ofGroup(std::span<const float> perColumn, int64_t row) const {
    return perColumn.subspan(row / (rows / (std::ssize(perColumn) / columns())) * columns(),
                             columns());
  }

  std::span<const float> values;
  int64_t rows;
};

inline double square(double value) { return value * value; }

inline float median(Floats values) {
  auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

inline double geometricMean(std::span<const float> values) {
  double logarithms = 0;
  for (float value : values)
    logarithms += std::log(value);
  return std::exp(logarithms / static_cast<double>(values.size()));
}

inline double rootMeanSquare(std::span<const float> values) {
  double squares = 0;
  for (float value : values)
    squares += square(value);
  return std::sqrt(squares / static_cast<double>(values.size()));
}

/// The least number of `bits` significant bits that is at least `value`. Such numbers
/// cost little in an artifact.
inline float roundUpToBits(double value, int bits) {
  int exponent = 0;
  double fraction = std::frexp(value, &exponent);
  return static_cast<float>(std::ldexp(std::ceil(std::ldexp(fraction, bits)), exponent - bits));
}

/// `value` on the coarsest binary grid whose spacing is at most `tolerance`.
inline float roundWithin(double value, double tolerance) {
  if (!(tolerance > 0))
    return static_cast<float>(value);
  double spacing = std::exp2(std::floor(std::log2(tolerance)));
  return static_cast<float>(std::round(value / spacing) * spacing);
}

/// SplitMix64. Unlike the standard distributions, it gives the same numbers with every
/// library.
class Random {
public:
  explicit Random(uint64_t seed) : state(seed) {}

  uint64_t next() {
    uint64_t bits = state += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }
  int64_t below(int64_t limit) {
    return static_cast<int64_t>(next() % static_cast<uint64_t>(limit));
  }
  /// Uniform, with mean 0 and variance 1.
  float noise() {
    return static_cast<float>(static_cast<int32_t>(next())) *
           (std::numbers::sqrt3_v<float> * 0x1p-31F);
  }
  float normal() {
    auto unit = [&] { return (static_cast<double>(next() >> 11) + 0.5) * 0x1p-53; };
    double radius = std::sqrt(-2 * std::log(unit()));
    return static_cast<float>(radius * std::cos(2 * std::numbers::pi * unit()));
  }

private:
  uint64_t state;
};

} // namespace itc
