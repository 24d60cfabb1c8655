//===- Fuzzing.h - What the fuzzers share ---------------------------------===//

#pragma once

#include "itc/Support/Error.h"
#include "itc/Support/System.h"

#include <array>
#include <sys/mman.h>
#include <unistd.h>

namespace itc::fuzz {

/// Refusing is right, and so is running out of memory. Anything else is a finding.
template <typename Body>
void mayRefuse(Body body) {
  try {
    body();
  } catch (const Error &) {          // NOLINT(bugprone-empty-catch)
  } catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch)
  }
}

/// Sizes, axes and counts that code is likely to trip over.
inline constexpr std::array<int64_t, 16> awkwardNumbers{
    0, 0, 1, 1, -1, 2, -2, 3, 4, 7, -9, 100, 1 << 20, int64_t(1) << 40, INT64_MAX, INT64_MIN};

/// A file in memory, which holds `bytes` until the next call.
inline Path fileOf(ByteSpan bytes) {
  static const Path path = cat("/proc/self/fd/", ::memfd_create("input", 0));
  sys::writeFile(path, bytes);
  return path;
}

} // namespace itc::fuzz

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
// NOLINTEND(readability-identifier-naming)
