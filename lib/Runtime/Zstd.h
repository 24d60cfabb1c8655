//===- Zstd.h - Zstandard frames ------------------------------------------===//

#pragma once

#include "itc/Support/Tensor.h"

namespace itc::zstd {

/// The smallest frame that Zstandard can make, for code and text.
Bytes compressHard(ByteSpan bytes);
/// A quick frame for noisy bytes, where short matches cost more than they save.
Bytes compressNoise(ByteSpan bytes);

Bytes decompress(ByteSpan frame);
/// Throws unless the frame fills `destination` exactly.
void decompressInto(ByteSpan frame, std::span<std::byte> destination);

} // namespace itc::zstd
