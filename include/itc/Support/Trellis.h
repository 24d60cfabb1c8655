//===- Trellis.h - Integers whose lowest bit costs nothing ----------------===//
//
// Down each column of a matrix runs a machine of eight states. A state's lowest bit says
// whether the next integer is odd, so the coder stores only the other bits. The rounder has
// half of the integers to choose from at each row, but it chooses the whole path at once,
// and so has a fifth less squared error than plain rounding has for the same bits.
//
//===----------------------------------------------------------------------===//

#pragma once

#include <cstdint>

namespace itc::trellis {

/// Every column is in state 0 at each multiple of this row.
inline constexpr int64_t bandRows = 128;

/// Ungerboeck's code of eight states. Rows that are not on the trellis leave the state alone.
constexpr uint8_t nextState(uint8_t state, int8_t integer) {
  return static_cast<uint8_t>(state >> 1 ^ (state & 1) * 5 ^ (integer & 2));
}

/// A smaller layer does not repay the coder's second set of tables.
inline constexpr int64_t leastWeights = 16384;

/// The step that gives the same error as a plain step of 1. Integers are two steps apart, and the
/// error is 0.79 of what that spacing would give.
inline constexpr float stepRatio = 0.5625;

} // namespace itc::trellis
