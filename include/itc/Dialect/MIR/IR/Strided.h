//===- Strided.h - The algebra of views -----------------------------------===//

#pragma once

#include "itc/Dialect/MIR/IR/MIROps.h"

namespace itc::mir {

/// Where the elements of a tensor lie, relative to some start. An axis of extent 1
/// has stride 0.
struct Layout {
  Layout() = default;
  Layout(Shape sizes, Shape strides, Dim offset = 0);
  static Layout dense(const Shape &sizes) { return {sizes, denseStrides(sizes)}; }

  int64_t rank() const { return std::ssize(sizes); }
  /// Whether the elements are consecutive and row-major.
  bool isDense() const { return strides == dense(sizes).strides; }
  bool hasContiguousRows() const { return sizes.back() == 1 || strides.back() == 1; }
  /// The one stride that steps through `axes` in row-major order, if there is one.
  std::optional<Dim> mergedStride(llvm::ArrayRef<int64_t> axes) const;

  Layout transpose(llvm::ArrayRef<int64_t> permutation) const;
  /// Grows the axes of extent 1 to those of `shape`.
  Layout broadcast(const Shape &shape) const { return {shape, strides, offset}; }
  /// The part of shape `shape` that begins at `starts`. Steps default to 1.
  Layout slice(const Shape &starts, const Shape &shape, llvm::ArrayRef<int64_t> steps = {}) const;
  /// Fails if the elements would have to move.
  std::optional<Layout> reshape(const Shape &shape) const;

  Shape sizes;
  Shape strides;
  Dim offset;
};

/// Any tensor value, as a layout over the value that owns its memory.
struct Strided {
  static Strided of(mlir::Value value);
  /// A `mir.view`, or the base if that says the same.
  mlir::Value build(mlir::OpBuilder &builder) const;

  mlir::Value base;
  Layout layout;
};

} // namespace itc::mir
