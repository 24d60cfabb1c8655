//===- Viterbi.cpp - The nearest path through the trellis -----------------===//
//
// A state has two ways in, by an integer whose second bit is clear or set. The eight states
// are the lanes of a vector.
//
//===----------------------------------------------------------------------===//

#include "Viterbi.h"

#include "itc/Support/Trellis.h"

#include <array>
#include <cassert>

using namespace itc;

using Costs = float __attribute__((vector_size(32)));
using Choices = int32_t __attribute__((vector_size(32)));

/// The state before `state`, if the integer between them had `secondBit`, which is 0 or 2.
static constexpr int previous(int state, int secondBit) {
  int odd = state >> 2;
  return (state ^ odd * 5 ^ secondBit) << 1 | odd;
}
static_assert(trellis::nextState(previous(6, 2), 3) == 6 &&
              trellis::nextState(previous(1, 0), 0) == 1);

template <int SecondBit>
static Costs costsBefore(Costs costs) {
  return __builtin_shufflevector(costs, costs, previous(0, SecondBit), previous(1, SecondBit),
                                 previous(2, SecondBit), previous(3, SecondBit),
                                 previous(4, SecondBit), previous(5, SecondBit),
                                 previous(6, SecondBit), previous(7, SecondBit));
}

/// The multiple of 4 that is nearest to `value`. Floats this large have no finer bits.
template <typename T>
static T nearestMultiple(T value) {
  constexpr float shifter = 0x1.8p25F;
  return (value + shifter) - shifter;
}

void itc::roundOnTrellis(std::span<float> values) {
  assert(std::ssize(values) <= trellis::bandRows);
  constexpr float unreachable = 1e9;
  constexpr Costs odd{0, 0, 0, 0, 1, 1, 1, 1};
  auto squaredMiss = [](Costs offsets) {
    Costs miss = offsets - nearestMultiple(offsets);
    return miss * miss;
  };
  Costs costs = Costs{} + unreachable;
  costs[0] = 0;
  std::array<Choices, trellis::bandRows>
      tookSet; // NOLINT(*-member-init): written before it is read.
  for (size_t row = 0; row < values.size(); ++row) {
    Costs clear = costsBefore<0>(costs) + squaredMiss(values[row] - odd);
    Costs set = costsBefore<2>(costs) + squaredMiss(values[row] - odd - 2);
    tookSet[row] = set < clear;
    costs = set < clear ? set : clear;
  }
  int state = 0;
  for (int other = 1; other < 8; ++other)
    state = costs[other] < costs[state] ? other : state;
  for (size_t row = values.size(); row-- > 0;) {
    int secondBit = tookSet[row][state] & 2;
    auto residue = static_cast<float>(secondBit + (state >> 2));
    values[row] = nearestMultiple(values[row] - residue) + residue;
    state = previous(state, secondBit);
  }
}
