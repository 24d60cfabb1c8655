//===- Tensor.h - Dense arrays in the host's memory -----------------------===//

#pragma once

#include "itc/Support/ElementType.h"

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace itc {

using Extents = std::vector<int64_t>;
using Bytes = std::vector<std::byte>;
using ByteSpan = std::span<const std::byte>;

/// Throws if an extent is negative or the product is beyond any memory.
int64_t elementCount(std::span<const int64_t> shape);

/// The strides, in elements, of a row-major array. `Extent` may be symbolic.
template <typename Extent>
std::vector<Extent> denseStrides(const std::vector<Extent> &shape) {
  std::vector<Extent> strides(shape.size(), Extent(1));
  for (size_t axis = shape.size(); axis-- > 1;)
    strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

/// Returns `items[order[0]], items[order[1]], ...`.
template <typename Item>
std::vector<Item> permuted(const std::vector<Item> &items, std::span<const int64_t> order) {
  std::vector<Item> result;
  result.reserve(order.size());
  for (int64_t index : order)
    result.push_back(items[index]);
  return result;
}

/// A row-major array. Copies share their elements, which only a tensor's
/// creator writes.
class Tensor {
public:
  Tensor() = default;
  /// A new tensor of zeros.
  Tensor(ElementType type, Extents shape);
  /// A tensor over memory that `owner` keeps alive, or else the caller does.
  Tensor(ElementType type, Extents shape, const void *data,
         const std::shared_ptr<const void> &owner = {});

  /// The elements start on a cache line, and a line after them may be read.
  static Tensor uninitialized(ElementType type, Extents shape);
  /// Copies exactly as many bytes as the shape needs, or throws.
  static Tensor fromBytes(ElementType type, Extents shape, ByteSpan bytes);

  /// Converts `values` to `type`.
  template <typename Range>
  static Tensor fromValues(ElementType type, Extents shape, const Range &values) {
    Tensor result(type, std::move(shape));
    assert(std::ssize(values) == result.size());
    dispatch(type, [&]<typename T>(T) {
      std::ranges::transform(values, result.values<T>().begin(),
                             [](auto value) { return static_cast<T>(value); });
    });
    return result;
  }

  template <typename Range>
  static Tensor floats(const Range &values) {
    return fromValues(ElementType::F32, {std::ssize(values)}, values);
  }

  ElementType type() const { return elementType; }
  const Extents &shape() const { return extents; }
  int64_t rank() const { return std::ssize(extents); }
  int64_t size() const { return count; }
  std::byte *data() const { return storage.get(); }
  ByteSpan bytes() const { return {data(), static_cast<size_t>(count * byteWidth(elementType))}; }

  template <typename T>
  std::span<T> values() const {
    assert(sizeof(T) == static_cast<size_t>(byteWidth(elementType)));
    return {reinterpret_cast<T *>(data()), static_cast<size_t>(count)};
  }

  /// The element at a flat index, converted to `T`.
  template <typename T>
  T at(int64_t index) const {
    return dispatch(elementType, [&]<typename Stored>(Stored) {
      return static_cast<T>(values<Stored>()[index]);
    });
  }

  template <typename T>
  void set(int64_t index, T value) const {
    dispatch(elementType, [&]<typename Stored>(Stored) {
      values<Stored>()[index] = static_cast<Stored>(value);
    });
  }

  /// All elements, converted to `T`.
  template <typename T>
  std::vector<T> toVector() const {
    std::vector<T> result(count);
    for (int64_t index = 0; index < count; ++index)
      result[index] = at<T>(index);
    return result;
  }

  /// The same elements under another shape.
  Tensor reshaped(Extents shape) const;
  /// The entries `[first, first + length)` of the first axis, without a copy.
  Tensor rows(int64_t first, int64_t length) const;
  /// A copy of the elements at `offset + sum(index * strides)`.
  Tensor strided(Extents shape, const Extents &strides, int64_t offset = 0) const;
  Tensor transposed(std::span<const int64_t> permutation) const;
  /// Converts as C++ does, but saturates from floats to integers, with NaN as 0.
  Tensor cast(ElementType type) const;
  /// Converts, and throws if a value would lose more than float rounding.
  Tensor castLosslessly(ElementType type) const;

  /// Joins tensors that differ in their first extent only.
  static Tensor concatenate(std::span<const Tensor> parts);

private:
  ElementType elementType = ElementType::F32;
  Extents extents{0};
  int64_t count = 0;
  std::shared_ptr<std::byte> storage;
};

} // namespace itc
