//===- Testing.h - Helpers for tests of code without MLIR -----------------===//

#pragma once

#include "itc/Support/Error.h"
#include "itc/Support/System.h"

#include <gmock/gmock.h>
#include <numeric>
#include <random>

namespace itc::test {

/// Matches a function that throws an `Error` with `text` in its message.
inline auto failsWith(const std::string &text) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(text));
}

/// A tensor of 0, 1, 2, ...
inline Tensor counting(ElementType type, const Extents &shape) {
  std::vector<int64_t> values(elementCount(shape));
  std::iota(values.begin(), values.end(), 0);
  return Tensor::fromValues(type, shape, values);
}

inline bool identical(const Tensor &lhs, const Tensor &rhs) {
  return lhs.type() == rhs.type() && lhs.shape() == rhs.shape() &&
         std::ranges::equal(lhs.bytes(), rhs.bytes());
}

inline ByteSpan bytesOf(std::string_view text) { return std::as_bytes(std::span(text)); }

/// Gives each test an empty folder.
class InFolder : public testing::Test {
protected:
  InFolder() { std::filesystem::create_directory(folder); }
  ~InFolder() override { std::filesystem::remove_all(folder); }

  const Path folder = Path(testing::TempDir()) / cat("itc-test-", std::random_device()());
};

} // namespace itc::test
