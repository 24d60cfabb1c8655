//===- Backend.cpp - From mir to a program that runs ----------------------===//

#include "ImageBuilder.h"
#include "Native.h"
#include "itc/Codegen/Passes.h"
#include "itc/Support/Error.h"
#include "itc/Support/Progress.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;

std::optional<int64_t> CompiledModel::find(const Constant &constant) const {
  auto position = std::ranges::find(constants, constant);
  return position == constants.end() ? std::nullopt : std::optional(position - constants.begin());
}

std::unique_ptr<Executable> CompiledModel::load(int threads) const {
  return std::make_unique<Executable>(
      program, [&](int64_t index) { return constants[index].getTensor(); }, threads);
}

void codegen::registerDialects(DialectRegistry &registry) {
  registry.insert<mir::MIRDialect, func::FuncDialect, cf::ControlFlowDialect, LLVM::LLVMDialect,
                  scf::SCFDialect, ub::UBDialect>();
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
}

/// Targets with the same registers get the same kernels, unless those multiply integers.
static std::string fingerprint(ModuleOp kernels, const Target &target) {
  std::string text = cat(target.lanes, " ", target.registers, " ", target.emulated);
  llvm::raw_string_ostream stream(text);
  kernels.print(stream, OpPrintingFlags().assumeVerified());
  return contentName(std::as_bytes(std::span(text)));
}

CompiledModel Backend::compile(ModuleOp module) {
  OwningOpRef<ModuleOp> prepared = module.clone();
  runPasses(*prepared, buildPreparePipeline);

  CompiledModel model;
  std::vector<std::string> keys;
  std::vector<OwningOpRef<ModuleOp>> missing(targets.size());
  for (auto [target, kernels] : llvm::zip(targets, missing)) {
    kernels = generateKernels(*prepared, target, model);
    keys.push_back(fingerprint(*kernels, target));
  }
  // Of targets that share their code, the last asks the least of the processor.
  for (auto [index, key, kernels] : llvm::enumerate(keys, missing)) {
    if (images.contains(key) || llvm::is_contained(ArrayRef(keys).drop_front(index + 1), key))
      kernels = {};
    else
      runPasses(*kernels, [](OpPassManager &passes) { passes.addPass(createLowerKernelsPass()); });
  }

  Progress progress("generating code", llvm::count_if(missing, [](auto &lowered) {
                      return static_cast<bool>(lowered);
                    }));
  std::vector<std::string> objects(targets.size());
  pool.forEach(std::ssize(targets), [&](int64_t index) {
    if (!missing[index])
      return;
    objects[index] = compileObject(*missing[index], targets[index]);
    progress.advance();
  });
  for (auto [key, object] : llvm::zip(keys, objects))
    if (!object.empty())
      images[key] = linkImage(object);
  for (auto [image, key] : llvm::zip(model.program.images, keys))
    image.code = images[key];
  return model;
}

std::unique_ptr<Executable> codegen::loadOnHost(ModuleOp module, ThreadPool &pool) {
  return Backend(selectTargets({"host"}), pool).compile(module).load(pool.size());
}
