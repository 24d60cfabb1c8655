//===- Peaks.h - What this processor can do at best -----------------------===//

#pragma once

#include <string>

namespace itc {

/// For each second, on all threads together.
struct Peaks {
  /// Multiplications, each with its addition, of bytes and of floats.
  double integer, floats;
  /// Bytes that are read from beyond the caches.
  double bandwidth;
};

/// Times loops of the instructions that the code for `target` uses. This takes about a second.
Peaks measurePeaks(const std::string &target, int threads);

} // namespace itc
