//===- Tensor.cpp - Dense arrays in the host's memory ---------------------===//

#include "itc/Support/Tensor.h"

#include "itc/Support/Error.h"
#include "itc/Support/Limits.h"

#include <cmath>
#include <cstring>
#include <iomanip>
#include <limits>
#include <new>

using namespace itc;

int64_t itc::elementCount(std::span<const int64_t> shape) {
  int64_t bound = 1;
  for (int64_t extent : shape)
    if (extent < 0 || __builtin_mul_overflow(bound, std::max<int64_t>(extent, 1), &bound) ||
        bound > limits::elements)
      fail("no array can have the shape ", bracketed(shape));
  return std::ranges::count(shape, 0) ? 0 : bound;
}

Tensor::Tensor(ElementType type, Extents shape) : Tensor(uninitialized(type, std::move(shape))) {
  std::memset(data(), 0, bytes().size());
}

Tensor::Tensor(ElementType type, Extents shape, const void *data,
               const std::shared_ptr<const void> &owner)
    : elementType(type), extents(std::move(shape)), count(elementCount(extents)),
      storage(owner, static_cast<std::byte *>(const_cast<void *>(data))) {}

Tensor Tensor::uninitialized(ElementType type, Extents shape) {
  static constexpr std::align_val_t cacheLine{64};
  int64_t bytes = elementCount(shape) * byteWidth(type);
  if (bytes > limits::tensorBytes)
    fail("an array of ", type, bracketed(shape), " is over the limit of ",
         limits::tensorBytes >> 30, " GiB");
  size_t size = bytes + static_cast<size_t>(cacheLine);
  std::shared_ptr<void> memory(operator new(size, cacheLine),
                               [](void *pointer) { operator delete(pointer, cacheLine); });
  return {type, std::move(shape), memory.get(), memory};
}

Tensor Tensor::fromBytes(ElementType type, Extents shape, ByteSpan bytes) {
  int64_t expected = elementCount(shape) * byteWidth(type);
  if (expected != std::ssize(bytes))
    fail("an array of ", type, bracketed(shape), " needs ", expected, " bytes, but found ",
         bytes.size());
  Tensor result = uninitialized(type, std::move(shape));
  std::ranges::copy(bytes, result.data());
  return result;
}

Tensor Tensor::reshaped(Extents shape) const {
  assert(elementCount(shape) == count);
  return {elementType, std::move(shape), data(), storage};
}

Tensor Tensor::rows(int64_t first, int64_t length) const {
  Extents shape = extents;
  shape[0] = length;
  int64_t offset = first * denseStrides(extents)[0] * byteWidth(elementType);
  return {elementType, shape, data() + offset, storage};
}

/// Copies the last two axes in bands of columns, so that a transposition reads
/// each cache line once.
template <typename T>
static T *copyStrided(const T *from, T *to, std::span<const int64_t> shape,
                      std::span<const int64_t> strides) {
  if (shape.size() > 2) {
    for (int64_t index = 0; index < shape[0]; ++index)
      to = copyStrided(from + index * strides[0], to, shape.subspan(1), strides.subspan(1));
    return to;
  }
  int64_t band = strides[1] == 1 ? shape[1] : 16;
  for (int64_t first = 0; first < shape[1]; first += band)
    for (int64_t row = 0; row < shape[0]; ++row)
      for (int64_t column = first; column < std::min(first + band, shape[1]); ++column)
        to[row * shape[1] + column] = from[row * strides[0] + column * strides[1]];
  return to + shape[0] * shape[1];
}

Tensor Tensor::strided(Extents shape, const Extents &strides, int64_t offset) const {
  Tensor result = uninitialized(elementType, shape);
  Extents steps = strides;
  while (shape.size() < 2) {
    shape.insert(shape.begin(), 1);
    steps.insert(steps.begin(), 0);
  }
  if (result.size() > 0)
    dispatch(elementType, [&]<typename T>(T) {
      copyStrided<T>(values<T>().data() + offset, result.values<T>().data(), shape, steps);
    });
  return result;
}

Tensor Tensor::transposed(std::span<const int64_t> permutation) const {
  return strided(permuted(extents, permutation), permuted(denseStrides(extents), permutation));
}

template <typename To, typename From>
static To convert(From value) {
  if constexpr (std::is_integral_v<To> && !std::is_same_v<To, bool> && !std::is_integral_v<From>) {
    auto wide = static_cast<double>(value);
    if (std::isnan(wide))
      return 0;
    if (wide <= static_cast<double>(std::numeric_limits<To>::min()))
      return std::numeric_limits<To>::min();
    if (wide >= static_cast<double>(std::numeric_limits<To>::max()))
      return std::numeric_limits<To>::max();
  }
  return static_cast<To>(value);
}

Tensor Tensor::cast(ElementType type) const {
  if (type == elementType)
    return *this;
  Tensor result = uninitialized(type, extents);
  dispatch(elementType, [&]<typename From>(From) {
    dispatch(type, [&]<typename To>(To) {
      std::ranges::transform(values<From>(), result.values<To>().begin(), convert<To, From>);
    });
  });
  return result;
}

Tensor Tensor::castLosslessly(ElementType type) const {
  Tensor result = cast(type);
  if (type == elementType)
    return result;
  for (int64_t index = 0; index < count; ++index) {
    auto before = at<long double>(index);
    auto after = result.at<long double>(index);
    if (isFloat(type) ? std::isinf(after) != std::isinf(before) : after != before)
      fail("expected ", type, ", but found the ", elementType, " value ", std::setprecision(17),
           before, ", which does not convert");
  }
  return result;
}

Tensor Tensor::concatenate(std::span<const Tensor> parts) {
  Extents shape = parts.front().shape();
  for (const Tensor &part : parts.subspan(1)) {
    if (!std::ranges::equal(std::span(part.shape()).subspan(1), std::span(shape).subspan(1)))
      fail("cannot stack arrays of shapes ", bracketed(parts.front().shape()), " and ",
           bracketed(part.shape()));
    shape[0] += part.shape()[0];
  }
  Tensor result = uninitialized(parts.front().type(), shape);
  std::byte *next = result.data();
  for (const Tensor &part : parts)
    next = std::ranges::copy(part.bytes(), next).out;
  return result;
}
