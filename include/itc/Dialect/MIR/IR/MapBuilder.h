//===- MapBuilder.h - Building mir.map from expressions -------------------===//

#pragma once

#include "itc/Dialect/MIR/IR/Expr.h"
#include "itc/Dialect/MIR/IR/Strided.h"

namespace itc::mir {

using Exprs = llvm::ArrayRef<Expr>;

/// Builds a map whose region is `body`, applied to an element of each input. An
/// input of lower rank is aligned with the domain's last axes.
MapOp buildMap(ExprBuilder &builder, const Shape &domain, std::optional<int64_t> axis,
               mlir::ValueRange inputs, mlir::TypeRange results,
               llvm::function_ref<llvm::SmallVector<Expr>(Exprs)> body);

/// A map with one result and no reduction.
mlir::Value buildMap(ExprBuilder &builder, TensorType result, mlir::ValueRange inputs,
                     llvm::function_ref<Expr(Exprs)> body);

/// A dense copy of `value`.
mlir::Value buildCopy(ExprBuilder &builder, mlir::Value value);
/// `value` itself if it is dense, or else a copy.
mlir::Value makeDense(ExprBuilder &builder, mlir::Value value);
/// A view if the layout allows one, or else a view of a copy.
mlir::Value buildReshape(ExprBuilder &builder, mlir::Value value, const Shape &shape);

/// A view that repeats the axes of extent 1, and any that `value` lacks in front.
mlir::Value buildBroadcast(ExprBuilder &builder, mlir::Value value, const Shape &shape);

/// The scalar ops, for use in a `body`.
Expr indexAlong(ExprBuilder &builder, int64_t axis);
Expr sizeOf(ExprBuilder &builder, const Dim &size);
Expr elementOf(ExprBuilder &builder, mlir::Value tensor, Exprs indices);
Expr reduce(ExprBuilder &builder, mlir::vector::CombiningKind kind, Expr value);

} // namespace itc::mir
