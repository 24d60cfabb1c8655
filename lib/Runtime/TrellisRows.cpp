//===- TrellisRows.cpp - Dropping and restoring the bits that a trellis implies //

#include "TrellisRows.h"

#include "itc/Support/Trellis.h"

using namespace itc;

void TrellisColumns::startRow(int64_t row) {
  if (row % trellis::bandRows == 0)
    std::ranges::fill(states, 0);
}

bool TrellisColumns::admits(std::span<const int8_t> integers) const {
  uint8_t differences = 0, bits = 0;
  for (size_t column = 0; column < states.size(); ++column) {
    differences |= states[column] ^ static_cast<uint8_t>(integers[column]);
    bits |= static_cast<uint8_t>(integers[column]);
  }
  return (differences & 1) == 0 && bits != 0;
}

void TrellisColumns::halve(std::span<int8_t> row) {
  std::ranges::transform(states, row, states.begin(), trellis::nextState);
  for (int8_t &integer : row)
    integer >>= 1;
}

void TrellisColumns::restore(std::span<int8_t> row) {
  std::ranges::transform(row, states, row.begin(), [](int8_t half, uint8_t state) {
    return static_cast<int8_t>(2 * half + (state & 1));
  });
  std::ranges::transform(states, row, states.begin(), trellis::nextState);
}
