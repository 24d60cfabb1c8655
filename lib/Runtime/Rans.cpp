//===- Rans.cpp - Range asymmetric numeral systems with static tables -----===//
//
// Whether a lane moves a word is unpredictable, so the loops here move one every
// time and advance by zero or one.
//
//===----------------------------------------------------------------------===//

#include "Rans.h"

using namespace itc;

static constexpr uint32_t slotBits = FrequencyTable::slotBits;
static constexpr uint32_t slotCount = FrequencyTable::slotCount;
static constexpr uint32_t wordBits = 16, symbolBits = 8;
/// No state is ever lower. The encoder starts here, so the decoder ends here.
static constexpr uint32_t leastState = 1U << wordBits;

RansEncoder::RansEncoder(std::span<const FrequencyTable> tables, size_t capacity)
    : tables(tables),
      words(Tensor::uninitialized(ElementType::U16, {static_cast<int64_t>(capacity)})),
      nextWord(std::to_address(words.values<uint16_t>().end())) {
  states.fill(leastState);
}

void RansEncoder::prepend(std::span<const uint8_t> values, std::span<const uint8_t> tableIndices) {
  uint16_t *next = nextWord;
  for (size_t index = values.size(); index-- > 0;) {
    const FrequencyTable &table = tables[tableIndices[index]];
    FrequencyTable::Slots slots = table[values[index]];
    if (slots.count == 0 || values[index] == FrequencyTable::escape) [[unlikely]] {
      escaped.push_back(static_cast<std::byte>(values[index]));
      slots = table[FrequencyTable::escape];
    }
    uint32_t &state = states[index % ransLanes];
    uint32_t spill = state >> (32 - slotBits) >= slots.count ? 1 : 0;
    next[-1] = static_cast<uint16_t>(state);
    next -= spill;
    uint32_t kept = state >> (spill * wordBits);
    state = (kept / slots.count << slotBits) + kept % slots.count + slots.first;
  }
  nextWord = next;
}

void RansEncoder::finish(ByteWriter &out) {
  std::ranges::reverse(escaped);
  out.fixed(states);
  out.blob(std::as_bytes(std::span(nextWord, std::to_address(words.values<uint16_t>().end()))));
  out.blob(escaped);
}

RansDecoder::RansDecoder(std::span<const FrequencyTable> tables, ByteReader &in)
    : states(in.fixed<RansStates>()), words(in.blob()), escaped(in.blob()) {
  slots.resize(tables.size() * slotCount);
  Slot *next = slots.data();
  for (const FrequencyTable &table : tables)
    for (uint32_t symbol = 0; symbol < 256; ++symbol)
      for (uint32_t place = 0, count = table[symbol].count; place < count; ++place)
        *next++ = symbol | place << symbolBits | (count - 1) << (symbolBits + slotBits);
}

void RansDecoder::decode(std::span<uint8_t> values, std::span<const uint8_t> tableIndices) {
  // A value reads at most one word, so with this much input no read needs a check.
  ByteSpan input = words.remaining();
  Bytes padded;
  if (size_t most = values.size() * sizeof(uint16_t); input.size() < most) {
    padded.resize(most);
    std::ranges::copy(input, padded.begin());
    input = padded;
  }

  // Stores of bytes may alias members, so the loop works on copies.
  RansStates lanes = states;
  const std::byte *next = input.data();
  auto step = [&, table = slots.data()](size_t index, uint32_t &state) {
    Slot slot = table[tableIndices[index] * slotCount + state % slotCount];
    values[index] = static_cast<uint8_t>(slot);
    uint32_t count = (slot >> (symbolBits + slotBits)) + 1;
    state = count * (state >> slotBits) + (slot >> symbolBits) % slotCount;
    uint16_t word = 0;
    std::memcpy(&word, next, sizeof word);
    // All ones if the state is too low. Compilers turn a comparison into a branch.
    uint64_t refill = (uint64_t(state) - leastState) >> 32;
    state = state << (refill & wordBits) | (word & refill);
    next += refill & sizeof word;
  };
  size_t index = 0;
  for (; index + ransLanes <= values.size(); index += ransLanes)
    for (size_t lane = 0; lane < ransLanes; ++lane)
      step(index + lane, lanes[lane]);
  states = lanes;
  for (; index < values.size(); ++index)
    step(index, states[index % ransLanes]);

  words.raw(next - input.data());
  restoreEscaped(values);
}

void RansDecoder::restoreEscaped(std::span<uint8_t> values) {
  while (auto *found = static_cast<uint8_t *>(
             std::memchr(values.data(), FrequencyTable::escape, values.size()))) {
    *found = escaped.fixed<uint8_t>();
    values = values.subspan(found + 1 - values.data());
  }
}

void RansDecoder::finish() const {
  expectIntact(words.remaining().empty() && escaped.remaining().empty() &&
                   std::ranges::count(states, leastState) == ransLanes,
               "a layer's integers do not decode");
}
