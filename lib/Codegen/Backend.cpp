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

static std::string fingerprint(ModuleOp kernels, const Target &target) {
  std::string text = target.name;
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
  for (auto [target, lowered] : llvm::zip(targets, missing)) {
    OwningOpRef<ModuleOp> kernels = generateKernels(*prepared, target, model);
    if (images.contains(keys.emplace_back(fingerprint(*kernels, target))))
      continue;
    runPasses(*kernels, [](OpPassManager &passes) { passes.addPass(createLowerKernelsPass()); });
    lowered = std::move(kernels);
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
  for (auto [image, key, object] : llvm::zip(model.program.images, keys, objects)) {
    if (!object.empty())
      images[key] = linkImage(object);
    image.code = images[key];
  }
  return model;
}

std::unique_ptr<Executable> codegen::loadOnHost(ModuleOp module, ThreadPool &pool) {
  return Backend(selectTargets({"host"}), pool).compile(module).load(pool.size());
}
