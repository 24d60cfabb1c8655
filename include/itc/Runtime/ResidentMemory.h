//===- ResidentMemory.h - Where a loaded model's constants live -----------===//

#pragma once

#include "itc/Support/System.h"

#include <mutex>

namespace itc {

/// Hands out zeroed buffers that last as long as it does. They lie side by side
/// in huge pages, so that a pass over all weights needs few address translations.
class ResidentMemory {
public:
  /// The result is aligned and padded as `abi::bufferAlignment` says. Thread-safe.
  void *allocate(size_t size);
  /// The sum of all sizes so far.
  size_t allocated() const { return total; }

private:
  std::mutex mutex;
  std::vector<sys::Mapping> slabs;
  /// The bytes taken from the last slab.
  size_t used = 0;
  size_t total = 0;
};

} // namespace itc
