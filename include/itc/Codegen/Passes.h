//===- Passes.h - From mir to loops and vectors ---------------------------===//

#pragma once

#include "itc/Dialect/MIR/IR/MIROps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Pass/PassManager.h"

namespace itc::codegen {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "itc/Codegen/Passes.h.inc"

/// `mir-prepare`: what every target needs done before `mir-generate-kernels`.
void buildPreparePipeline(mlir::OpPassManager &passes);

} // namespace itc::codegen
