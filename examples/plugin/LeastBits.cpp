//===- LeastBits.cpp - A pass that is built outside ITC's tree ------------===//
//
// It runs between `mir-adaptive-precision`, which plans widths, and `mir-quantize`.
//
//===----------------------------------------------------------------------===//

#include "itc/Dialect/MIR/IR/MIROps.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

using namespace mlir;

namespace {
struct LeastBits : PassWrapper<LeastBits, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LeastBits)

  LeastBits() = default;
  LeastBits(const LeastBits &other) : PassWrapper(other) {}

  StringRef getArgument() const override { return "least-bits"; }
  StringRef getDescription() const override { return "Widen the weights that are planned narrow"; }

  void runOnOperation() override {
    for (auto weight : getOperation().getOps<itc::mir::WeightOp>()) {
      if (weight.getBits().value_or(32) >= bits)
        continue;
      weight.setBits(bits);
      // Without a step, the integers fill their width.
      weight.removeStepAttr();
      weight.setReason("raised by least-bits");
    }
  }

  Option<unsigned> bits{*this, "bits", llvm::cl::desc("The least width"), llvm::cl::init(4)};
};
} // namespace

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "LeastBits", "1", [] { PassRegistration<LeastBits>(); }};
}
