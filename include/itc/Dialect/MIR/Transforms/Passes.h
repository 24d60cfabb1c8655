//===- Passes.h - Passes within mir ---------------------------------------===//

#pragma once

#include "itc/Dialect/MIR/IR/MIROps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"

namespace itc::mir {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "itc/Dialect/MIR/Transforms/Passes.h.inc"

} // namespace itc::mir
