//===- Schedule.h - Kernels in order, and where their tensors lie ---------===//

#pragma once

#include "itc/Dialect/MIR/IR/Strided.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace itc::codegen {

/// An op that takes time, and the map that runs on its results while they are in
/// registers.
struct Step {
  /// `op`, and then its partners.
  llvm::SmallVector<mlir::Operation *> getOps() const {
    llvm::SmallVector<mlir::Operation *> ops{op};
    ops.append(partners);
    return ops;
  }

  mlir::Operation *op;
  mir::MapOp epilogue;
  /// Further layers that only the epilogue reads, and that run tile by tile beside `op`.
  llvm::SmallVector<mlir::Operation *, 1> partners;
  /// For a pool or a depthwise layer, the convolution that makes its input a few lines at a time.
  /// That input is then never whole in memory.
  std::shared_ptr<const Step> feeder;
};

/// The order of a function's work, and its plan of memory. Sizes are symbolic, so
/// the arena is a row of *slots*: tensors that are never live together share a
/// slot, which is as large as the largest of them turns out to be.
class Schedule {
public:
  struct Options {
    /// Whether a convolution has a kernel that takes no partners, and is no partner or feeder.
    llvm::function_ref<bool(mir::ConvOp)> runsAlone;
    /// The size from which an image is worth making in bands.
    int64_t leastBandedBytes;
  };

  /// Adds a copy wherever a part of a `mir.pad` or `mir.concat` cannot be computed
  /// in its place, or what a region takes or yields cannot.
  Schedule(mlir::func::FuncOp function, const Options &options);

  llvm::ArrayRef<Step> getSteps(mlir::Block &block) const { return steps.at(&block); }
  /// Where a value really lies. The base is an argument, a constant, a returned
  /// tensor, one with a slot, or one that control flow gives an address.
  mir::Strided locate(mlir::Value value) const;
  /// The tensors of each slot.
  llvm::ArrayRef<llvm::SmallVector<mlir::Value>> getSlots() const { return slots; }

private:
  void placeParts(mlir::Operation *whole);
  /// Sees to it that each value that `block` yields is all of a tensor of its own, which
  /// can be computed anywhere. Returns those tensors.
  llvm::SmallVector<mlir::Value> isolateYields(mlir::Block &block);
  void placeBranches(hir::IfOp branch);
  void placeLoop(hir::WhileOp loop);
  void placeOutputs(mlir::func::FuncOp function);
  void orderSteps(mlir::Block &block, const Options &options);
  static void absorbFeeders(llvm::SmallVectorImpl<Step> &ordered, const Options &options);

  class Lifetimes;
  void assignSlots(mlir::func::FuncOp function);

  llvm::DenseMap<mlir::Block *, llvm::SmallVector<Step>> steps;
  /// For a tensor that enters or leaves a region, those whose memory it uses.
  llvm::DenseMap<mlir::Value, llvm::SmallVector<mlir::Value, 2>> lenders;
  /// Values that lie inside another.
  llvm::DenseMap<mlir::Value, mir::Strided> placed;
  llvm::SmallVector<llvm::SmallVector<mlir::Value>> slots;
};

Dim byteSizeOf(mlir::Value tensor);

} // namespace itc::codegen
