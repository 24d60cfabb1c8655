//===- Model.h - A module as a model: its signature and its weights -------===//

#pragma once

#include "itc/Support/Signature.h"
#include "itc/Support/System.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace itc::hir {

inline constexpr llvm::StringLiteral mainFunctionName = "main";

/// Throws if the module has no `@main` with a body.
mlir::func::FuncOp getMainFunction(mlir::ModuleOp module);

/// An argument or a result without a `hir.name` is called `input_N` or
/// `output_N`. Throws if one is not a tensor, or an argument's extent is neither
/// a constant nor a lone symbol.
std::vector<TensorSpec> getInputs(mlir::func::FuncOp function);
std::vector<TensorSpec> getOutputs(mlir::func::FuncOp function);

/// Frees the blobs that no attribute in `module`, or in `other`, names.
void releaseUnusedWeights(mlir::ModuleOp module, mlir::ModuleOp other = {});

/// Opens the folder of weights that a module read from `textFile` names. Throws
/// if a blob is missing or damaged. The file `-` is standard input.
void attachWeights(mlir::ModuleOp module, const Path &textFile);

/// Prepares `module` to be printed to `textFile`: adds its new blobs to its folder
/// of weights, or else to `<stem>.weights` beside the file, and records the way
/// there in `hir.weights`. The file `-` is standard output, with the stem `stdout`.
void saveWeights(mlir::ModuleOp module, const Path &textFile);

} // namespace itc::hir
