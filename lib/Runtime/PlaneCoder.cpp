//===- PlaneCoder.cpp - Compression of any constant, by byte planes -------===//
//
// Plane `p` holds byte `p` of each element. That sets a float's exponent, which
// compresses, apart from its mantissa, which is noise or else zero.
//
//===----------------------------------------------------------------------===//

#include "Coders.h"
#include "Zstd.h"

using namespace itc;

namespace {
enum class PlaneForm : uint8_t { Raw, Repeated, Compressed };
} // namespace

static void writePlane(ByteWriter &out, ByteSpan plane) {
  if (std::ranges::equal(plane.first(plane.size() - 1), plane.subspan(1))) {
    out.fixed(PlaneForm::Repeated);
    out.fixed(plane.front());
    return;
  }
  // The frame's length takes up to three bytes.
  if (Bytes frame = zstd::compressNoise(plane); frame.size() + 3 < plane.size()) {
    out.fixed(PlaneForm::Compressed);
    out.blob(frame);
    return;
  }
  out.fixed(PlaneForm::Raw);
  out.raw(plane);
}

static void readPlane(ByteReader &in, std::span<std::byte> plane) {
  switch (in.choice(PlaneForm::Compressed)) {
  case PlaneForm::Raw:
    std::ranges::copy(in.raw(plane.size()), plane.begin());
    return;
  case PlaneForm::Repeated:
    std::ranges::fill(plane, in.fixed<std::byte>());
    return;
  case PlaneForm::Compressed:
    zstd::decompressInto(in.blob(), plane);
    return;
  }
}

/// Calls `body(width, elements, planes)` for pieces of `tensor` that fit the cache.
/// `planes` is scratch memory as large as `elements`. `width`, the bytes of an
/// element, is a compile-time constant, so that loops over it vectorize.
template <typename Body>
static void forEachBlock(const Tensor &tensor, Body body) {
  constexpr size_t blockElements = 1 << 16;
  dispatch(tensor.type(), [&]<typename T>(T) {
    std::span<T> rest = tensor.values<T>();
    Bytes scratch(std::min(rest.size(), blockElements) * sizeof(T));
    while (!rest.empty()) {
      std::span<T> block = rest.first(std::min(rest.size(), blockElements));
      body(std::integral_constant<size_t, sizeof(T)>(), std::as_writable_bytes(block),
           std::span(scratch).first(block.size_bytes()));
      rest = rest.subspan(block.size());
    }
  });
}

void itc::encodePlanes(ByteWriter &out, const Tensor &tensor) {
  out.reserve(out.bytes().size() + tensor.bytes().size());
  forEachBlock(tensor, [&](auto width, ByteSpan elements, std::span<std::byte> planes) {
    size_t count = elements.size() / width;
    for (size_t index = 0; index < count; ++index)
      for (size_t plane = 0; plane < width; ++plane)
        planes[plane * count + index] = elements[index * width + plane];
    for (size_t plane = 0; plane < width; ++plane)
      writePlane(out, planes.subspan(plane * count, count));
  });
}

void itc::decodePlanes(ByteReader &in, const Tensor &tensor) {
  forEachBlock(tensor, [&](auto width, std::span<std::byte> elements, std::span<std::byte> planes) {
    size_t count = elements.size() / width;
    for (size_t plane = 0; plane < width; ++plane)
      readPlane(in, planes.subspan(plane * count, count));
    for (size_t index = 0; index < count; ++index)
      for (size_t plane = 0; plane < width; ++plane)
        elements[index * width + plane] = planes[plane * count + index];
  });
}
