//===- Running.h - Between exceptions and diagnostics ---------------------===//
//
// LLVM is built without exceptions, so none may pass through a pass manager.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace itc {

/// Reports at `op` any exception that `body` throws.
mlir::LogicalResult diagnoseErrors(mlir::Operation *op, llvm::function_ref<void()> body);

/// Runs a pipeline, and throws the errors that it reports.
void runPasses(mlir::ModuleOp module, llvm::function_ref<void(mlir::OpPassManager &)> build);

} // namespace itc
