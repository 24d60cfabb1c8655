//===- Schedule.h - Kernels in order, and where their tensors lie ---------===//

#pragma once

#include "itc/Dialect/MIR/IR/Strided.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace itc::codegen {

/// An op that takes time, and the map that runs on its results while they are in
/// registers.
struct Step {
  mlir::Operation *op;
  mir::MapOp epilogue;
};

/// The order of a function's work, and its plan of memory. Sizes are symbolic, so
/// the arena is a row of *slots*: tensors that are never live together share a
/// slot, which is as large as the largest of them turns out to be.
class Schedule {
public:
  /// Adds a copy wherever a part of a `mir.pad` or `mir.concat` cannot be computed
  /// in its place.
  explicit Schedule(mlir::func::FuncOp function);

  llvm::ArrayRef<Step> getSteps() const { return steps; }
  /// Where a value really lies. The base is an argument, a constant, a returned
  /// tensor or one with a slot.
  mir::Strided locate(mlir::Value value) const;
  /// The tensors of each slot.
  llvm::ArrayRef<llvm::SmallVector<mlir::Value>> getSlots() const { return slots; }

private:
  void placeParts(mlir::Operation *whole);
  void assignSlots(mlir::func::FuncOp function);

  llvm::SmallVector<Step> steps;
  /// Values that lie inside another.
  llvm::DenseMap<mlir::Value, mir::Strided> placed;
  llvm::SmallVector<llvm::SmallVector<mlir::Value>> slots;
};

Dim byteSizeOf(mlir::Value tensor);

} // namespace itc::codegen
