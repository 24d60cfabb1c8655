//===- Lowering.h - One function for each hir op --------------------------===//
//
// Ops are lowered in order, each to a value of its own type, so an op sees its
// operands' final layouts. Iotas wait until last: most become a `mir.index`.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "itc/Dialect/MIR/IR/MapBuilder.h"
#include "llvm/ADT/StringSet.h"

namespace itc::lowering {

using mir::Expr;
using mir::ExprBuilder;
using mir::Exprs;
using mlir::Value;

/// An order of axes to work in.
class Frame {
public:
  Frame(ExprBuilder &builder, Extents order) : builder(builder), order(std::move(order)) {}
  /// The order in which the first transposed value of shape `shape` lies in memory.
  static Frame of(ExprBuilder &builder, mlir::ValueRange values, const Shape &shape);
  static Frame of(ExprBuilder &builder, Value value) {
    return of(builder, value, hir::shapeOf(value));
  }
  static Frame channelsLast(ExprBuilder &builder, int64_t rank);

  /// From `hir`'s order of axes to the frame's.
  Value enter(Value value) const;
  Shape enter(const Shape &shape) const { return permuted(shape, order); }
  hir::TensorType enter(hir::TensorType type) const {
    return type.withShape(enter(type.getShape()));
  }
  int64_t enterAxis(int64_t axis) const { return llvm::find(order, axis) - order.begin(); }
  Value leave(Value value) const;

  const Extents &getOrder() const { return order; }

private:
  ExprBuilder &builder;
  Extents order;
};

/// Makes `mir.weight`s, one for each content.
class Weights {
public:
  explicit Weights(mlir::ModuleOp module)
      : symbols(module), function(hir::getMainFunction(module)) {}

  /// The weight's symbol, and the layer's name if that is another.
  std::pair<mlir::FlatSymbolRefAttr, mlir::StringAttr>
  add(const Tensor &tensor, mlir::StringAttr layer, llvm::StringRef kind);

private:
  mlir::SymbolTable symbols;
  mlir::func::FuncOp function;
  llvm::DenseMap<std::pair<mlir::Attribute, mlir::Type>, mir::WeightOp> byContent;
  llvm::StringSet<> names;
};

/// Checks at run time that `indices` are within `size`, and counts the negative ones
/// from the end.
Value checkIndices(ExprBuilder &builder, Value indices, const Dim &size, llvm::StringRef message);
mlir::vector::CombiningKind combiningKind(hir::ReduceKind kind, ElementType type);

Value lowerElementwise(ExprBuilder &builder, mlir::Operation *op);

Value lower(ExprBuilder &builder, hir::ConstantOp op);
Value lower(ExprBuilder &builder, hir::IotaOp op);
Value lower(ExprBuilder &builder, hir::ReshapeOp op);
Value lower(ExprBuilder &builder, hir::TransposeOp op);
Value lower(ExprBuilder &builder, hir::BroadcastOp op);
Value lower(ExprBuilder &builder, hir::SliceOp op);
Value lower(ExprBuilder &builder, hir::PadOp op);
Value lower(ExprBuilder &builder, hir::ConcatOp op);

Value lower(ExprBuilder &builder, hir::GatherOp op);
Value lower(ExprBuilder &builder, hir::ScatterOp op);
Value lower(ExprBuilder &builder, hir::SortOp op);
/// Whether the taps can be written out one by one, as `lower` does.
bool hasFewTaps(hir::ResizeOp op);
Value lower(ExprBuilder &builder, hir::ResizeOp op);

Value lower(ExprBuilder &builder, hir::ReduceOp op);
Value lower(ExprBuilder &builder, hir::ScanOp op);
Value lower(ExprBuilder &builder, hir::SoftmaxOp op);
Value lower(ExprBuilder &builder, hir::NormOp op);

Value lower(ExprBuilder &builder, hir::PoolOp op);
Value lower(ExprBuilder &builder, hir::AttentionOp op);
Value lower(ExprBuilder &builder, hir::MatMulOp op, Weights &weights);
Value lower(ExprBuilder &builder, hir::ConvOp op, Weights &weights);
Value lower(ExprBuilder &builder, hir::EmbeddingOp op, Weights &weights);

} // namespace itc::lowering
