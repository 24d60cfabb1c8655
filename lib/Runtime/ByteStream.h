//===- ByteStream.h - The primitives of the artifact format ---------------===//

#pragma once

#include "itc/Support/Error.h"
#include "itc/Support/Tensor.h"

#include <bit>
#include <cstring>
#include <functional>
#include <limits>
#include <utility>

namespace itc {

static_assert(std::endian::native == std::endian::little,
              "fixed-width fields are copied as they are");

/// Throws unless something that holds in every well-formed artifact is true.
inline void expectIntact(bool condition, const char *problem) {
  if (!condition)
    fail("the data is damaged: ", problem);
}

inline std::string_view asText(ByteSpan bytes) {
  return {reinterpret_cast<const char *>(bytes.data()), bytes.size()};
}

inline ByteSpan asBytes(std::string_view text) { return std::as_bytes(std::span(text)); }

/// Appends fields to a growing buffer.
class ByteWriter {
public:
  void raw(ByteSpan bytes) { buffer.insert(buffer.end(), bytes.begin(), bytes.end()); }

  template <typename T>
  void fixed(const T &value) {
    raw(std::as_bytes(std::span(&value, 1)));
  }

  /// Unsigned LEB128.
  void number(uint64_t value) {
    for (; value >= 0x80; value >>= 7)
      buffer.push_back(static_cast<std::byte>(value | 0x80));
    buffer.push_back(static_cast<std::byte>(value));
  }

  /// A length, and then the bytes.
  void blob(ByteSpan bytes) {
    number(bytes.size());
    raw(bytes);
  }

  void text(std::string_view text) { blob(asBytes(text)); }

  /// A count, and then what `write(*this, item)` adds for each item.
  template <typename Range, typename Write>
  void list(const Range &items, Write write) {
    number(std::size(items));
    for (const auto &item : items)
      std::invoke(write, *this, item);
  }

  void reserve(size_t size) { buffer.reserve(size); }
  ByteSpan bytes() const { return buffer; }
  Bytes take() && { return std::move(buffer); }

private:
  Bytes buffer;
};

/// Reads what a `ByteWriter` wrote, and throws rather than pass the end.
class ByteReader {
public:
  explicit ByteReader(ByteSpan bytes) : rest(bytes) {}

  ByteSpan raw(size_t size) {
    expectIntact(size <= rest.size(), "it ends too soon");
    return std::exchange(rest, rest.subspan(size)).first(size);
  }

  template <typename T>
  T fixed() {
    T value;
    std::memcpy(&value, raw(sizeof value).data(), sizeof value);
    return value;
  }

  /// A number from 0 to `limit`.
  int64_t number(int64_t limit = std::numeric_limits<int64_t>::max()) {
    int64_t value = 0;
    bool more = true;
    for (int shift = 0; more && shift < 63; shift += 7) {
      int64_t byte = fixed<uint8_t>();
      value |= (byte & 0x7F) << shift;
      more = byte >= 0x80;
    }
    expectIntact(!more && value <= limit, "a number is out of range");
    return value;
  }

  /// An enumerator from 0 to `last`.
  template <typename Enum>
  Enum choice(Enum last) {
    return static_cast<Enum>(number(static_cast<int64_t>(last)));
  }

  ByteSpan blob() { return raw(number()); }
  std::string text() { return std::string(asText(blob())); }

  template <typename Read>
  auto list(Read read) {
    std::vector<std::invoke_result_t<Read, ByteReader &>> items;
    for (int64_t count = number(); count > 0; --count)
      items.push_back(std::invoke(read, *this));
    return items;
  }

  ByteSpan remaining() const { return rest; }

private:
  ByteSpan rest;
};

} // namespace itc
