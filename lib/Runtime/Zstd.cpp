//===- Zstd.cpp - Zstandard frames ----------------------------------------===//

#include "Zstd.h"

#include "ByteStream.h"

#include <zstd.h>

using namespace itc;

static Bytes compress(ByteSpan bytes,
                      std::initializer_list<std::pair<ZSTD_cParameter, int>> parameters) {
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context)
    throw std::bad_alloc();
  for (auto [parameter, value] : parameters)
    ZSTD_CCtx_setParameter(context.get(), parameter, value);
  Bytes frame(ZSTD_compressBound(bytes.size()));
  size_t size =
      ZSTD_compress2(context.get(), frame.data(), frame.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size))
    fail("cannot compress: ", ZSTD_getErrorName(size));
  frame.resize(size);
  return frame;
}

Bytes zstd::compressHard(ByteSpan bytes) {
  return compress(bytes, {{ZSTD_c_compressionLevel, ZSTD_maxCLevel()}});
}

Bytes zstd::compressNoise(ByteSpan bytes) {
  return compress(bytes, {{ZSTD_c_compressionLevel, 1}, {ZSTD_c_minMatch, 7}, {ZSTD_c_hashLog, 6}});
}

Bytes zstd::decompress(ByteSpan frame) {
  // A block takes at least four bytes. The codes for an unknown size are huge.
  uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  expectIntact(size / ZSTD_BLOCKSIZE_MAX <= frame.size() / 4,
               "a compressed frame has an impossible size");
  Bytes bytes(size);
  decompressInto(frame, bytes);
  return bytes;
}

void zstd::decompressInto(ByteSpan frame, std::span<std::byte> destination) {
  size_t size = ZSTD_decompress(destination.data(), destination.size(), frame.data(), frame.size());
  expectIntact(size == destination.size(), "a compressed frame does not decode");
}
