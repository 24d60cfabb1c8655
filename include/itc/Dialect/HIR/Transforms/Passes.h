//===- Passes.h - The passes over hir -------------------------------------===//

#pragma once

#include "itc/Dialect/HIR/IR/HIROps.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

namespace itc::hir {

#define GEN_PASS_DECL
#include "itc/Dialect/HIR/Transforms/Passes.h.inc"

/// Replaces the named ops under `root` by primitives, as `hir-decompose` does. With
/// `selects`, only those for which it holds.
mlir::LogicalResult decompose(mlir::Operation *root,
                              llvm::function_ref<bool(mlir::Operation *)> selects = {});

/// `hir-prune-vocabulary` and `hir-pool-output`. They throw if the model does not suit them.
void pruneVocabulary(mlir::ModuleOp module, std::vector<int64_t> kept, int64_t unknown);
void poolOutput(mlir::ModuleOp module, llvm::StringRef mode, bool normalize);

/// `hir-simplify`: all that should happen to a model between import and
/// conversion. A second run changes nothing.
void buildSimplifyPipeline(mlir::OpPassManager &manager);

/// Registers the passes and the pipeline.
void registerPasses();

} // namespace itc::hir
