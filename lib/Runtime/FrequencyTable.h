//===- FrequencyTable.h - A distribution of int8 values, in few bytes -----===//

#pragma once

#include "ByteStream.h"

#include <array>

namespace itc {

/// A count for each int8 value, indexed by the value's byte.
using Histogram = std::array<int64_t, 256>;

/// Shares `slotCount` slots among the int8 values. Values that are too rare for
/// a slot are coded as `escape` and stored apart.
///
/// The stored form groups values into buckets that widen with their magnitude, as
/// floating-point numbers do, and gives each bucket one logarithmic level. A tiny
/// layer thus pays about ten bytes, and a large one can list every value.
class FrequencyTable {
public:
  static constexpr uint32_t slotBits = 12;
  static constexpr uint32_t slotCount = 1U << slotBits;
  /// The byte of -128, which a layer's symmetric range leaves free.
  static constexpr uint8_t escape = 0x80;

  struct Slots {
    uint16_t first = 0;
    uint16_t count = 0;
  };

  /// The table of least `cost`.
  static FrequencyTable fit(const Histogram &histogram);
  static FrequencyTable read(ByteReader &in);
  void write(ByteWriter &out) const;

  /// The bits that the table and the counted values take together.
  double cost(const Histogram &histogram) const;
  Slots operator[](uint8_t symbol) const { return slots[symbol]; }

private:
  struct Buckets {
    /// The bits that are kept after a magnitude's leading one.
    int precision;
    /// Whether a value and its negation share a bucket.
    bool symmetric;

    size_t indexOf(uint8_t symbol) const;
  };

  FrequencyTable(Buckets buckets, std::vector<uint8_t> levels);
  static FrequencyTable fit(const Histogram &histogram, Buckets buckets);

  Buckets buckets;
  /// One for each bucket. Level 0, like a missing one, gives no slots.
  std::vector<uint8_t> levels;
  std::array<Slots, 256> slots;
};

} // namespace itc
