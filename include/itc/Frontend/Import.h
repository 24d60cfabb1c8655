//===- Import.h - From a model's file to hir ------------------------------===//

#pragma once

#include "itc/Frontend/Specialization.h"
#include "itc/Frontend/Survey.h"
#include "itc/Support/System.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace itc {

/// Reads a model and simplifies it. Its large constants go to the weight store of
/// `context`, which afterwards holds no others. Throws an `Error` that names the
/// file and the node at fault.
mlir::OwningOpRef<mlir::ModuleOp> importModel(mlir::MLIRContext &context, const Path &file,
                                              const Specialization &specialization = {});

Survey surveyModel(mlir::MLIRContext &context, const Path &file, const std::string &entry);

/// The names of a .pt2's programs. An ONNX model has none.
std::vector<std::string> listEntries(const Path &file);

} // namespace itc
