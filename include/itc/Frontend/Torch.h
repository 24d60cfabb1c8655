//===- Torch.h - Reads the archives of torch.export -----------------------===//

#pragma once

#include "itc/Frontend/Specialization.h"
#include "itc/Frontend/Survey.h"
#include "itc/Support/System.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace itc::frontend::torch {

/// Whether `bytes` start as a ZIP file does.
bool isArchive(ByteSpan bytes);

/// Translates one of the archive's programs node by node.
mlir::OwningOpRef<mlir::ModuleOp> translate(mlir::MLIRContext &context, sys::Mapping file,
                                            const Specialization &specialization);

Survey survey(sys::Mapping file, const std::string &entry);
std::vector<std::string> listPrograms(sys::Mapping file);

} // namespace itc::frontend::torch
