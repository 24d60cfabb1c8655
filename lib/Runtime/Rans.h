//===- Rans.h - Range asymmetric numeral systems with static tables -------===//
//
// Values go through in batches, each with the index of its table. Value `i` of a batch
// belongs to lane `i % ransLanes`. The lanes have a 32-bit state each, so that the
// processor overlaps their work, and share one stream of 16-bit words.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "FrequencyTable.h"

namespace itc {

inline constexpr size_t ransLanes = 4;
using RansStates = std::array<uint32_t, ransLanes>;

/// Takes the batches from the last to the first, since rANS is a stack.
class RansEncoder {
public:
  /// `capacity` bounds the number of values.
  RansEncoder(std::span<const FrequencyTable> tables, size_t capacity);

  void prepend(std::span<const uint8_t> values, std::span<const uint8_t> tableIndices);
  void finish(ByteWriter &out);

private:
  std::span<const FrequencyTable> tables;
  RansStates states;
  /// Filled from its end, down to `nextWord`.
  Tensor words;
  uint16_t *nextWord;
  /// The last first.
  Bytes escaped;
};

/// Gives the batches from the first to the last. It is safe on any bytes.
class RansDecoder {
public:
  RansDecoder(std::span<const FrequencyTable> tables, ByteReader &in);

  void decode(std::span<uint8_t> values, std::span<const uint8_t> tableIndices);
  /// Throws unless the stream ends here.
  void finish() const;

private:
  /// What a state's low bits say, in one load. From its low end: the symbol and, among the symbol's
  /// slots, the place of this one and that of the last.
  using Slot = uint32_t;

  void restoreEscaped(std::span<uint8_t> values);

  std::vector<Slot> slots;
  RansStates states;
  ByteReader words;
  ByteReader escaped;
};

} // namespace itc
