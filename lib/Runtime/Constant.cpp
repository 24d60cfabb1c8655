//===- Constant.cpp - The stored form of a constant -----------------------===//

#include "Coders.h"
#include "itc/Runtime/Abi.h"
#include "itc/Runtime/Artifact.h"
#include "itc/Support/Limits.h"
#include "itc/Support/System.h"

using namespace itc;

namespace {
enum class Coding : uint8_t { Planes, Integers };
} // namespace

static bool isLayer(const Tensor &constant) {
  return constant.type() == ElementType::I8 && constant.rank() >= 2 && constant.size() > 0;
}

static Tensor asMatrix(const Tensor &layer) {
  return layer.reshaped({layer.shape()[0], layer.size() / layer.shape()[0]});
}

static Bytes encodeAs(Coding coding, const Tensor &constant) {
  ByteWriter out;
  out.fixed(constant.type());
  out.list(constant.shape(), &ByteWriter::number);
  out.fixed(coding);
  if (coding == Coding::Integers)
    encodeIntegers(out, asMatrix(constant));
  else
    encodePlanes(out, constant);
  return std::move(out).take();
}

Bytes itc::encodeConstant(const Tensor &constant) {
  if (!isLayer(constant))
    return encodeAs(Coding::Planes, constant);
  Bytes integers = encodeAs(Coding::Integers, constant);
  if (std::ssize(integers) < constant.size())
    return integers;
  // A tiny layer does not repay its table.
  return std::ranges::min({integers, encodeAs(Coding::Planes, constant)}, {}, &Bytes::size);
}

/// Most constants are dropped once they are laid out. The heap would keep a large one's pages.
static Tensor allocateConstant(ElementType type, Extents shape) {
  constexpr int64_t leastMapped = 1 << 20;
  int64_t bytes = elementCount(shape) * byteWidth(type);
  if (bytes < leastMapped || bytes > limits::tensorBytes)
    return Tensor::uninitialized(type, std::move(shape));
  sys::Mapping pages = sys::allocate(bytes + abi::bufferAlignment);
  return {type, std::move(shape), pages.data.get(), pages.data};
}

Tensor itc::decodeConstant(ByteSpan coded) {
  // Neither coding comes near this, so a false shape cannot exhaust the memory.
  constexpr int64_t mostElementsPerByte = 1 << 16;
  ByteReader in(coded);
  ElementType type = in.choice(ElementType::F64);
  Extents shape = in.list([](ByteReader &extents) { return extents.number(); });
  expectIntact(elementCount(shape) / mostElementsPerByte <= std::ssize(coded),
               "a constant has an impossible size");

  Tensor constant = allocateConstant(type, std::move(shape));
  if (in.choice(isLayer(constant) ? Coding::Integers : Coding::Planes) == Coding::Integers)
    decodeIntegers(in, asMatrix(constant));
  else
    decodePlanes(in, constant);
  expectIntact(in.remaining().empty(), "bytes follow a constant");
  return constant;
}
