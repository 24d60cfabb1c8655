//===- Pairs.h - Integers that every target sums exactly ------------------===//

#pragma once

#include "itc/Support/Tensor.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <span>

namespace itc {

/// AVX2 multiplies bytes fastest by adding the products of two neighbouring weights
/// in 16 bits. That is exact while the two, if they have one sign, add up to at most
/// this. Pairs start afresh with each run of contiguous inputs.
inline constexpr int pairLimit = 128;

/// The most products of a byte and a weight that always fit a 32-bit sum.
inline constexpr int64_t mostIntegerDepth = INT32_MAX / (255 * 127);

inline bool pairsFit(std::span<const int8_t> weights, int64_t runLength) {
  bool fit = true;
  for (size_t run = 0; run < weights.size(); run += runLength)
    for (int64_t at = 0; at + 1 < runLength; at += 2)
      fit &= std::abs(weights[run + at] + weights[run + at + 1]) <= pairLimit;
  return fit;
}

/// The largest magnitude that a row of `weights` can give, on inputs from 0 to `highest` less
/// their zero point.
inline int64_t largestSum(const Tensor &weights, int64_t zeroPoint, int64_t highest) {
  std::span<const int8_t> values = weights.values<int8_t>();
  int64_t largest = 0, top = highest - zeroPoint;
  for (size_t first = 0, depth = values.size() / weights.shape()[0]; first < values.size();
       first += depth) {
    int64_t above = 0, below = 0;
    for (int8_t value : values.subspan(first, depth)) {
      above += std::max<int>(value, 0);
      below -= std::min<int>(value, 0);
    }
    largest = std::max({largest, above * top + below * zeroPoint, below * top + above * zeroPoint});
  }
  return largest;
}

} // namespace itc
