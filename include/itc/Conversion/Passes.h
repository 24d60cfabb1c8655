//===- Passes.h - Between dialects ----------------------------------------===//

#pragma once

#include "itc/Dialect/MIR/IR/MIROps.h"
#include "mlir/Pass/Pass.h"

namespace itc {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "itc/Conversion/Passes.h.inc"

/// Does what `convert-hir-to-mir` does, and throws if that fails.
void convertToMIR(mlir::ModuleOp module);

} // namespace itc
