//===- itc-opt.cpp - Runs passes on a model in text form ------------------===//

#include "itc/Dialect/HIR/IR/Model.h"
#include "itc/Dialect/HIR/Transforms/Running.h"
#include "itc/Driver/Registration.h"
#include "itc/Support/Error.h"

#include "mlir/Support/FileUtilities.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;

namespace {

/// Connects a module's weights to a text file, before or after the user's passes.
class WeightFilesPass : public PassWrapper<WeightFilesPass, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(WeightFilesPass)
  using Action = void (*)(ModuleOp, const itc::Path &);

  WeightFilesPass(Action action, itc::Path textFile)
      : action(action), textFile(std::move(textFile)) {}

  void runOnOperation() override {
    if (failed(itc::diagnoseErrors(getOperation(), [&] { action(getOperation(), textFile); })))
      signalPassFailure();
  }

private:
  Action action;
  itc::Path textFile;
};

} // namespace

static void run(const std::string &input, const std::string &output, DialectRegistry &registry) {
  const MlirOptMainConfig options = MlirOptMainConfig::createFromCLOptions();
  MlirOptMainConfig config = options;
  config.setPassPipelineSetupFn([&](PassManager &manager) {
    manager.addPass(std::make_unique<WeightFilesPass>(itc::hir::attachWeights, input));
    if (failed(options.setupPassPipeline(manager)))
      return failure();
    manager.addPass(std::make_unique<WeightFilesPass>(itc::hir::saveWeights, output));
    return success();
  });

  std::string message;
  std::unique_ptr<llvm::MemoryBuffer> source = openInputFile(input, &message);
  if (!source)
    itc::fail(message);
  // The text is written whole or not at all.
  if (llvm::Error error = llvm::writeToOutput(output, [&](raw_ostream &stream) -> llvm::Error {
        if (failed(MlirOptMain(stream, std::move(source), registry, config)))
          return llvm::createStringError("cannot process " + input);
        return llvm::Error::success();
      }))
    itc::fail(llvm::toString(std::move(error)));
}

int main(int argc, char **argv) {
  llvm::InitLLVM llvm(argc, argv);
  DialectRegistry registry;
  itc::registerAllDialects(registry);
  itc::registerAllPasses();

  auto [input, output] = registerAndParseCLIOptions(argc, argv, "ITC's pass driver\n", registry);
  try {
    run(input, output, registry);
    return 0;
  } catch (const std::exception &error) {
    llvm::errs() << "itc-opt: " << error.what() << "\n";
    return 2;
  }
}
