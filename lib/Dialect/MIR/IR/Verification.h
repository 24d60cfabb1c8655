//===- Verification.h - Checks that several of mir's ops share ------------===//

#pragma once

#include "itc/Dialect/MIR/IR/Strided.h"
#include "itc/Support/Error.h"

namespace itc::mir {

/// `value`, which the message calls `role`, has this shape and element type.
inline mlir::LogicalResult verifyType(mlir::Operation *op, llvm::StringRef role, mlir::Value value,
                                      const Shape &shape, ElementType type = ElementType::F32) {
  auto expected = TensorType::get(op->getContext(), shape, type);
  if (value.getType() == expected)
    return mlir::success();
  return op->emitOpError("expected the ")
         << role << " to be " << expected << ", but found " << value.getType();
}

/// `shape` with another last extent.
inline Shape withLast(Shape shape, const Dim &extent) {
  shape.back() = extent;
  return shape;
}

mlir::LogicalResult verifyContiguousRows(mlir::Operation *op, mlir::Value value);
mlir::LogicalResult verifyConstant(mlir::Operation *op, mlir::Attribute value, TensorType type);
mlir::LogicalResult verifyAxis(mlir::Operation *op, int64_t axis, size_t rank);
mlir::LogicalResult verifyCount(mlir::Operation *op, llvm::StringRef what, size_t expected,
                                size_t found);

/// The input and result of a convolution or a pool fit its window.
mlir::LogicalResult verifyWindow(mlir::Operation *op, llvm::ArrayRef<int64_t> window,
                                 llvm::ArrayRef<int64_t> strides, llvm::ArrayRef<int64_t> dilations,
                                 hir::DimsAttr low, const Dim &channels);

} // namespace itc::mir
