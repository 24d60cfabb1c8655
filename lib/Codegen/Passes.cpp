//===- Passes.cpp - From mir to loops and vectors -------------------------===//

#include "itc/Codegen/Passes.h"

#include "ImageBuilder.h"
#include "itc/Dialect/MIR/Transforms/Passes.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"

namespace itc::codegen {
#define GEN_PASS_DEF_GENERATEKERNELSPASS
#define GEN_PASS_DEF_LOWERKERNELSPASS
#include "itc/Codegen/Passes.h.inc"
} // namespace itc::codegen

using namespace mlir;
using namespace itc;
using namespace itc::codegen;

namespace {
struct GenerateKernels : codegen::impl::GenerateKernelsPassBase<GenerateKernels> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(diagnoseErrors(module, [&] {
          CompiledModel model;
          module.getBodyRegion().takeBody(
              generateKernels(module, selectTargets({target}).front(), model)->getBodyRegion());
        })))
      signalPassFailure();
  }
};

struct LowerKernels : codegen::impl::LowerKernelsPassBase<LowerKernels> {
  void runOnOperation() override {
    RewritePatternSet approximations(&getContext());
    populateMathPolynomialApproximationPatterns(approximations);
    arith::populateCeilFloorDivExpandOpsPatterns(approximations);
    if (failed(applyPatternsGreedily(getOperation(), std::move(approximations)))) {
      signalPassFailure();
      return;
    }

    LLVMTypeConverter types(&getContext());
    RewritePatternSet patterns(&getContext());
    populateSCFToControlFlowConversionPatterns(patterns);
    arith::populateArithToLLVMConversionPatterns(types, patterns);
    cf::populateControlFlowToLLVMConversionPatterns(types, patterns);
    populateMathToLLVMConversionPatterns(types, patterns);
    ub::populateUBToLLVMConversionPatterns(types, patterns);
    populateVectorToLLVMConversionPatterns(types, patterns, /*reassociateFPReductions=*/true);
    LLVMConversionTarget legal(getContext());
    legal.addLegalOp<ModuleOp>();
    if (failed(applyFullConversion(getOperation(), legal, std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace

void codegen::buildPreparePipeline(OpPassManager &passes) {
  // Layers that read one tensor share its quantization, if it is still whole.
  passes.addPass(createCSEPass());
  passes.addPass(mir::createExpandPass());
  passes.addPass(createCSEPass());
  passes.addNestedPass<func::FuncOp>(mir::createUnpadPass());
  passes.addNestedPass<func::FuncOp>(mir::createFusePass());
  passes.addNestedPass<func::FuncOp>(mir::createFoldGainsPass());
  passes.addPass(createCSEPass());
}
