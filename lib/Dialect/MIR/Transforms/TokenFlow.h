//===- TokenFlow.h - The work whose padding cannot reach an output --------===//

#pragma once

#include "itc/Dialect/MIR/IR/Strided.h"

#include "llvm/ADT/SetVector.h"

namespace itc::mir {

/// The ops that treat each position of `[B, S, ...]` alike, from the first layer on, if a padded
/// position of theirs can reach nothing else. Padding is the end of a sequence where `mask` hides
/// the keys and every one of `factors` is zero.
struct TokenFlow {
  static std::optional<TokenFlow> trace(mlir::func::FuncOp function);

  Dim batch, length;
  /// The mask of the attention ops, which is the same for all heads and queries.
  mlir::Value mask;
  /// What the results are multiplied by before others read them, as a mean over tokens does.
  llvm::SetVector<mlir::Value> factors;
  /// In order.
  llvm::SetVector<mlir::Operation *> ops;
  /// The results that other ops read.
  llvm::SetVector<mlir::Value> exits;
  /// What computes the mask and the factors, and comes after the first of `ops`. In order.
  llvm::SmallVector<mlir::Operation *> prerequisites;
};

} // namespace itc::mir
