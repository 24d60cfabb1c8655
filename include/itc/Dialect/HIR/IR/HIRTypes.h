//===- HIRTypes.h - The hir dialect, without its ops ----------------------===//

#pragma once

#include "itc/Support/Dim.h"
#include "itc/Support/WeightStore.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"

namespace itc {

/// Lets shapes be parameters of types and attributes.
llvm::hash_code hash_value(const Shape &shape); // NOLINT(readability-identifier-naming)

namespace hir {

mlir::Type toMLIRType(mlir::MLIRContext *context, ElementType type);

/// The syntax `[batch, 2 * sequence + 1]`, as `custom<Dims>` in an assembly format.
mlir::ParseResult parseDims(mlir::AsmParser &parser, Shape &dims);
void printDims(mlir::AsmPrinter &printer, const Shape &dims);

} // namespace hir
} // namespace itc

#include "itc/Dialect/HIR/IR/HIRDialect.h.inc"
#include "itc/Dialect/HIR/IR/HIRTypesEnums.h.inc"

#define GET_TYPEDEF_CLASSES
#include "itc/Dialect/HIR/IR/HIRTypes.h.inc"

#define GET_ATTRDEF_CLASSES
#include "itc/Dialect/HIR/IR/HIRTypesAttrs.h.inc"

namespace itc::hir {

inline TensorType typeOf(mlir::Value value) { return llvm::cast<TensorType>(value.getType()); }
inline const Shape &shapeOf(mlir::Value value) { return typeOf(value).getShape(); }

/// The function that a reduction combines two elements with.
BinaryKind combinerOf(ReduceKind kind);

} // namespace itc::hir
