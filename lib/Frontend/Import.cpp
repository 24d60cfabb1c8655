//===- Import.cpp - From a model's file to hir ----------------------------===//

#include "itc/Frontend/Import.h"

#include "itc/Dialect/HIR/Transforms/Passes.h"
#include "itc/Dialect/HIR/Transforms/Running.h"
#include "itc/Frontend/ONNX.h"
#include "itc/Frontend/Torch.h"
#include "itc/Support/Error.h"
#include "itc/Support/Text.h"

#include "mlir/Transforms/Passes.h"

using namespace mlir;

namespace itc {

static void run(ModuleOp module, function_ref<void(OpPassManager &)> addPasses) {
  runPasses(module, addPasses);
  hir::releaseUnusedWeights(module);
}

static bool isTorch(const sys::Mapping &bytes, const Path &file) {
  return frontend::torch::isArchive(bytes.bytes()) || file.extension() == ".pt2";
}

Survey surveyModel(MLIRContext &context, const Path &file, const std::string &entry) {
  sys::Mapping bytes = sys::mapFile(file);
  return inContext(file.string(), [&] {
    return isTorch(bytes, file) ? frontend::torch::survey(std::move(bytes), entry)
                                : frontend::onnx::survey(context, std::move(bytes));
  });
}

std::vector<std::string> listEntries(const Path &file) {
  sys::Mapping bytes = sys::mapFile(file);
  if (!isTorch(bytes, file))
    return {};
  return inContext(file.string(), [&] { return frontend::torch::listPrograms(std::move(bytes)); });
}

static OwningOpRef<ModuleOp> translate(MLIRContext &context, sys::Mapping bytes, const Path &file,
                                       const Specialization &specialization) {
  if (isTorch(bytes, file))
    return frontend::torch::translate(context, std::move(bytes), specialization);
  if (!specialization.entry.empty())
    fail("--entry picks among the programs of a .pt2, but an ONNX model has only one");
  return frontend::onnx::translate(context, std::move(bytes), file.parent_path(), specialization);
}

OwningOpRef<ModuleOp> importModel(MLIRContext &context, const Path &file,
                                  const Specialization &specialization) {
  sys::Mapping bytes = sys::mapFile(file);
  std::vector<int64_t> kept;
  if (!specialization.keepTokens.empty())
    kept = readIds(specialization.keepTokens);
  return inContext(file.string(), [&] {
    OwningOpRef<ModuleOp> module = translate(context, std::move(bytes), file, specialization);
    // The weights that folding has replaced go before the passes make more.
    run(*module, [](OpPassManager &manager) { manager.addPass(createCSEPass()); });
    run(*module, hir::buildSimplifyPipeline);
    if (!specialization.pool.empty()) {
      hir::poolOutput(*module, specialization.pool, specialization.normalize);
      run(*module, hir::buildSimplifyPipeline);
    }
    if (!kept.empty()) {
      hir::pruneVocabulary(*module, kept, specialization.unknownToken);
      hir::releaseUnusedWeights(*module);
    }
    return module;
  });
}

} // namespace itc
