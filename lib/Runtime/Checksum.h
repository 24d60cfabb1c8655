//===- Checksum.h - What reveals damage to a stored file ------------------===//

#pragma once

#include "itc/Support/Tensor.h"

// Inlined, so that the runtime has one library less to ship.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace itc {

inline uint64_t checksumOf(ByteSpan bytes, uint64_t seed = 0) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

} // namespace itc
