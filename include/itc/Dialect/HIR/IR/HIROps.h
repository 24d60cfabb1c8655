//===- HIROps.h - The hir dialect -----------------------------------------===//

#pragma once

#include "itc/Dialect/HIR/IR/Constants.h"
#include "itc/Dialect/HIR/IR/HIRTypes.h"
#include "itc/Dialect/HIR/IR/Model.h"
#include "itc/Dialect/HIR/IR/Shapes.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace itc::hir {

mlir::LogicalResult verifyElementwise(mlir::Operation *op);

/// Whether work can move from `op` up to `to` and still have its sizes bound, and its
/// requirements checked.
bool canHoist(mlir::Operation *op, mlir::Operation *to);

/// Each element of the result depends only on the operands' elements at the
/// same place, where an extent of 1 is broadcast.
template <typename Op>
struct Elementwise : mlir::OpTrait::TraitBase<Op, Elementwise> {
  static mlir::LogicalResult verifyTrait(mlir::Operation *op) { return verifyElementwise(op); }
};

/// The op is not a primitive, and has a decomposition.
template <typename Op>
struct Named : mlir::OpTrait::TraitBase<Op, Named> {};

} // namespace itc::hir

#define GET_OP_CLASSES
#include "itc/Dialect/HIR/IR/HIROps.h.inc"
