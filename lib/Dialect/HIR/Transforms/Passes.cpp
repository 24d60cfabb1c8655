//===- Passes.cpp - The pipeline over hir, and registration ---------------===//

#include "itc/Dialect/HIR/Transforms/Passes.h"

#include "itc/Dialect/HIR/IR/SourceNames.h"

#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

namespace itc::hir {

#define GEN_PASS_REGISTRATION
#include "itc/Dialect/HIR/Transforms/Passes.h.inc"

static void addCleanup(OpPassManager &manager) {
  manager.addPass(
      createCanonicalizerPass(keepingNames().setUseTopDownTraversal().setRegionSimplificationLevel(
          GreedySimplifyRegionLevel::Normal)));
  manager.addPass(createCSEPass());
}

void buildSimplifyPipeline(OpPassManager &manager) {
  addCleanup(manager);
  manager.addPass(createRecognizePass());
  addCleanup(manager);
  // Narrowing can take a slice out from between a layer and its bias.
  manager.addPass(createNarrowPass());
  manager.addPass(createFoldAffinePass());
  addCleanup(manager);
}

void registerPasses() {
  registerHIRPasses();
  PassPipelineRegistration<>("hir-simplify", "Prepares an imported model for conversion",
                             buildSimplifyPipeline);
}

} // namespace itc::hir
