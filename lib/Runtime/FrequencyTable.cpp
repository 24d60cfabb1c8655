//===- FrequencyTable.cpp - A distribution of int8 values, in few bytes ---===//

#include "FrequencyTable.h"

#include <cmath>
#include <numeric>

using namespace itc;

/// With this precision each magnitude has a bucket of its own.
static constexpr int fullPrecision = 6;
static constexpr size_t escapeBucket = 0;

/// A level is one more than a number with four bits each of exponent and mantissa.
/// Integers alone turn levels into slots, so every machine agrees on them.
static uint64_t weightOf(uint8_t level) {
  return level == 0 ? 0 : uint64_t(16 + (level - 1) % 16) << (level - 1) / 16;
}

/// The level whose weight is nearest to 16 times `slots`, or else that of one slot.
static uint8_t levelFor(double slots) {
  int exponent = 0;
  double mantissa = std::frexp(std::max(slots, 1.0), &exponent);
  return static_cast<uint8_t>(1 + 16 * (exponent - 2) + std::lround(32 * mantissa));
}

size_t FrequencyTable::Buckets::indexOf(uint8_t symbol) const {
  if (symbol == escape)
    return escapeBucket;
  bool negative = symbol > escape;
  unsigned magnitude = negative ? 256 - symbol : symbol;
  int dropped = std::max(0, static_cast<int>(std::bit_width(magnitude)) - 1 - precision);
  size_t bucket = (dropped << precision) + (magnitude >> dropped);
  return 1 + (symmetric ? bucket : 2 * bucket - (negative ? 1 : 0));
}

FrequencyTable::FrequencyTable(Buckets buckets, std::vector<uint8_t> bucketLevels)
    : buckets(buckets), levels(std::move(bucketLevels)) {
  expectIntact(!levels.empty() && levels[escapeBucket] != 0, "a frequency table has no escape");
  std::array<uint64_t, 256> weights{};
  for (size_t symbol = 0; symbol < weights.size(); ++symbol)
    if (size_t bucket = buckets.indexOf(symbol); bucket < levels.size())
      weights[symbol] = weightOf(levels[bucket]);

  // Rounding the running sum spreads the error evenly and uses every slot.
  uint64_t total = std::reduce(weights.begin(), weights.end());
  uint64_t waiting = weights.size() - std::ranges::count(weights, 0);
  uint64_t sum = 0, first = 0;
  for (size_t symbol = 0; symbol < weights.size(); ++symbol) {
    if (weights[symbol] == 0)
      continue;
    sum += weights[symbol];
    --waiting;
    uint64_t end =
        std::clamp((sum * slotCount + total / 2) / total, first + 1, slotCount - waiting);
    slots[symbol] = {static_cast<uint16_t>(first), static_cast<uint16_t>(end - first)};
    first = end;
  }
}

FrequencyTable FrequencyTable::fit(const Histogram &histogram, Buckets buckets) {
  // A value that earns less than this share of a slot is cheaper to escape.
  constexpr double leastSlots = 0.3;
  auto total =
      static_cast<double>(std::max<int64_t>(std::reduce(histogram.begin(), histogram.end()), 1));
  std::array<double, 256> earned{}, members{};
  for (size_t symbol = 0; symbol < histogram.size(); ++symbol) {
    size_t bucket = buckets.indexOf(symbol);
    earned[bucket] += static_cast<double>(histogram[symbol]) * slotCount / total;
    ++members[bucket];
  }
  std::vector<uint8_t> levels(1);
  for (size_t bucket = escapeBucket + 1; bucket < earned.size(); ++bucket) {
    if (earned[bucket] > leastSlots * members[bucket]) {
      levels.resize(bucket);
      levels.push_back(levelFor(earned[bucket] / members[bucket]));
    } else {
      earned[escapeBucket] += earned[bucket];
    }
  }
  levels[escapeBucket] = levelFor(earned[escapeBucket]);
  return {buckets, std::move(levels)};
}

FrequencyTable FrequencyTable::fit(const Histogram &histogram) {
  std::vector<FrequencyTable> candidates;
  for (int precision : {0, 1, 2, 3, fullPrecision})
    for (bool symmetric : {true, false})
      candidates.push_back(fit(histogram, {precision, symmetric}));
  return std::ranges::min(candidates, {},
                          [&](const FrequencyTable &table) { return table.cost(histogram); });
}

double FrequencyTable::cost(const Histogram &histogram) const {
  double bits = 8.0 * static_cast<double>(2 + levels.size());
  for (size_t symbol = 0; symbol < histogram.size(); ++symbol) {
    if (histogram[symbol] == 0)
      continue;
    bool escaped = symbol == escape || slots[symbol].count == 0;
    double each = slotBits - std::log2(slots[escaped ? escape : symbol].count) + (escaped ? 8 : 0);
    bits += each * static_cast<double>(histogram[symbol]);
  }
  return bits;
}

void FrequencyTable::write(ByteWriter &out) const {
  out.number(2 * buckets.precision + (buckets.symmetric ? 1 : 0));
  out.list(levels, &ByteWriter::fixed<uint8_t>);
}

FrequencyTable FrequencyTable::read(ByteReader &in) {
  auto form = static_cast<int>(in.number(2 * fullPrecision + 1));
  return {{form / 2, form % 2 == 1}, in.list(&ByteReader::fixed<uint8_t>)};
}
