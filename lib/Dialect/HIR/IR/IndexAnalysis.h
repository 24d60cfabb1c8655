//===- IndexAnalysis.h - What is known of a tensor of indices -------------===//

#pragma once

#include "itc/Dialect/HIR/IR/HIROps.h"

namespace itc::hir {

/// The tensor whose element at `i` is `offset + sum(slopes[axis] * i[axis])`. The
/// slope along an axis of extent 1 is 0.
struct LinearIndex {
  Shape slopes;
  Dim offset;

  static LinearIndex constant(int64_t rank, const Dim &value) { return {Shape(rank, 0), value}; }
  /// Each element's position in a row-major array of `shape`.
  static LinearIndex rowMajor(const Shape &shape);

  bool isConstant() const;
  /// Whether it provably starts at 0 or more, and falls along no axis.
  bool isNonNegative() const;
  /// The element at the end of every axis of `shape`.
  Dim last(const Shape &shape) const;

  LinearIndex operator+(const LinearIndex &other) const;
  LinearIndex operator*(const Dim &factor) const;
  bool operator==(const LinearIndex &other) const = default;
};

/// Sees through sums and multiples of iotas and sizes.
std::optional<LinearIndex> matchLinearIndex(mlir::Value value);

/// Whether every element of `indices` is provably a valid index into `extent`.
bool isInRange(mlir::Value indices, const Dim &extent);

} // namespace itc::hir
