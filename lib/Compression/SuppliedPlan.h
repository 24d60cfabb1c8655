//===- SuppliedPlan.h - Sensitivities and widths from elsewhere -----------===//

#pragma once

#include "itc/Support/System.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringMap.h"

namespace itc {

/// The contents of a `--plan` file, by layer name.
struct SuppliedPlan {
  /// An empty path gives an empty plan. Throws for a layer that `module` lacks.
  SuppliedPlan(mlir::ModuleOp module, const Path &file);

  /// Replaces measured sensitivities. A shared weight takes the largest of its layers'.
  void applySensitivities(mlir::ModuleOp module) const;

  llvm::StringMap<int> bits;
  llvm::StringMap<double> sensitivities;
};

} // namespace itc
