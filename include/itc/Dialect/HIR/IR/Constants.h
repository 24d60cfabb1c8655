//===- Constants.h - Between host tensors and attributes ------------------===//

#pragma once

#include "itc/Dialect/HIR/IR/HIRTypes.h"

namespace itc::hir {

/// A constant with more elements than this lives in the weight store.
inline constexpr int64_t maxInlineElements = 256;

WeightStore &getWeightStore(mlir::MLIRContext *context);

/// A `DenseElementsAttr` for a small tensor, and else a `BlobAttr`. The same
/// content always gives the same attribute.
mlir::Attribute toAttribute(mlir::MLIRContext *context, const Tensor &tensor);
/// The attribute for an integer tensor of `type` whose elements are `sizes`: a
/// `DimsAttr` only if one of them is symbolic.
mlir::Attribute toAttribute(const Shape &sizes, TensorType type);
/// The elements of a `DenseElementsAttr` or a `BlobAttr`. Throws if the store
/// lacks the blob.
Tensor toTensor(mlir::Attribute attribute, TensorType type);

/// Whether `value` is a `hir.constant` that is not symbolic.
bool isConstant(mlir::Value value);
/// The elements of a value for which `isConstant` holds.
std::optional<Tensor> getConstant(mlir::Value value);
/// As `getConstant`, but also writes out an iota or a broadcast constant of at
/// most `limit` elements.
std::optional<Tensor> expandConstant(mlir::Value value, int64_t limit = maxInlineElements);
/// The elements of a small constant of integers, which may be symbolic.
std::optional<Shape> getDims(mlir::Value value);
/// The one element that a constant, which may be broadcast, repeats, as a scalar.
std::optional<Tensor> getUniform(mlir::Value value);
/// The same as a number.
std::optional<double> getSplat(mlir::Value value);

} // namespace itc::hir
