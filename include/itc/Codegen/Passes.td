//===- Passes.td - From mir to loops and vectors -----------*- tablegen -*-===//

#ifndef ITC_CODEGEN_PASSES_TD
#define ITC_CODEGEN_PASSES_TD

include "mlir/Pass/PassBase.td"

def GenerateKernelsPass : Pass<"mir-generate-kernels", "::mlir::ModuleOp"> {
  let summary = "Replace a model by its kernels for one target";
  let description = [{
    Expects what `mir-expand` and `mir-fuse` leave. The result is the code of one
    image, in `scf`, `vector`, `arith`, `math` and `llvm`: a dispatcher, an entry
    point that plans memory and launches kernels, the kernels, the register tiles
    that they share, and a function to lay out each weight. Identical functions are
    kept once.
  }];
  let options = [
    Option<"target", "target", "std::string", "\"avx2\"",
           "A row of the target table; `emulated-` before it needs only AVX2">
  ];
  let dependentDialects = [
    "::itc::mir::MIRDialect", "::mlir::LLVM::LLVMDialect", "::mlir::scf::SCFDialect"
  ];
}

def LowerKernelsPass : Pass<"lower-kernels-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Lower generated kernels to the llvm dialect";
  let description = [{
    Transcendental functions become polynomials, since an image has no imports.
  }];
  let dependentDialects = [
    "::mlir::cf::ControlFlowDialect", "::mlir::LLVM::LLVMDialect", "::mlir::ub::UBDialect",
    "::mlir::vector::VectorDialect"
  ];
}

#endif // ITC_CODEGEN_PASSES_TD
