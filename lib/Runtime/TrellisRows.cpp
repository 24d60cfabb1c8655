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
  std::transform(states.begin(), states.end(), row.begin(), states.begin(), trellis::nextState);
  for (int8_t &integer : row)
    integer >>= 1;
}

void TrellisColumns::restore(std::span<int8_t> row) {
  // GCC vectorizes one count over local spans, but not `ranges::transform` over two ranges.
  std::span<uint8_t> columns = states;
  for (size_t column = 0; column < row.size(); ++column) {
    uint8_t state = columns[column];
    auto integer = static_cast<int8_t>(2 * row[column] + (state & 1));
    row[column] = integer;
    columns[column] = trellis::nextState(state, integer);
  }
}
