//===- MIROps.h - The mir dialect -----------------------------------------===//

#pragma once

#include "itc/Dialect/HIR/IR/HIROps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace itc::mir {

class WeightOp;

using hir::shapeOf;
using hir::TensorType;
using hir::typeOf;

/// The type of a tensor's elements inside a map: integers lose their sign.
mlir::Type scalarTypeOf(TensorType type);

} // namespace itc::mir

#include "itc/Dialect/MIR/IR/MIRDialect.h.inc"
#include "itc/Dialect/MIR/IR/MIRInterfaces.h.inc"

#define GET_OP_CLASSES
#include "itc/Dialect/MIR/IR/MIROps.h.inc"

namespace itc::mir {

/// The layers, in the order that they run.
llvm::SmallVector<LayerOpInterface> layersOf(mlir::ModuleOp module);

/// Whether two ops are products whose results are cut into the same tiles.
bool canShareKernel(mlir::Operation *first, mlir::Operation *second);

/// Marks a function's result as probabilities: an axis that sums to one, or -1 where
/// each element is the probability of one of two classes.
inline constexpr llvm::StringLiteral probabilitiesAttrName = "mir.probabilities";
/// The size of the module's distinct constants, at 4 bytes a number, before quantization.
inline constexpr llvm::StringLiteral originalBytesAttrName = "mir.original_bytes";

} // namespace itc::mir
