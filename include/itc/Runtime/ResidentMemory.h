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
  /// The room that a buffer takes.
  static size_t padded(size_t size);

private:
  std::mutex mutex;
  std::vector<sys::Mapping> slabs;
  /// The bytes taken from the last slab.
  size_t used = 0;
};

} // namespace itc
