//===- TrellisRows.h - Dropping and restoring the bits that a trellis implies //

#pragma once

#include "itc/Support/Tensor.h"

namespace itc {

/// The state of each column of a matrix, whose rows pass through in order. See `Trellis.h`.
class TrellisColumns {
public:
  explicit TrellisColumns(int64_t columns) : states(columns) {}

  /// Must be called for every row, on the trellis or not.
  void startRow(int64_t row);
  /// Whether the states imply each integer's lowest bit, in a row that is not all zeros.
  bool admits(std::span<const int8_t> integers) const;
  /// Each element's lowest bit is that of the column's next integer.
  std::span<const uint8_t> parities() const { return states; }

  /// Between a row's integers and their halves, rounded down. Both move the states on.
  void halve(std::span<int8_t> row);
  void restore(std::span<int8_t> row);

private:
  std::vector<uint8_t> states;
};

} // namespace itc
