//===- ImageBuilder.cpp - The functions and tables of one image -----------===//

#include "ImageBuilder.h"

#include "Batching.h"
#include "Native.h"
#include "itc/Support/Error.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;

ImageBuilder::ImageBuilder(ModuleOp source, const Target &target, CompiledModel &model)
    : target(target), weights(source), model(model), code(ModuleOp::create(source.getLoc())),
      exported(llvm::range_size(source.getOps<func::FuncOp>())) {}

/// The position of `item`, which is appended if it is new.
template <typename Item>
static int64_t intern(std::vector<Item> &items, const Item &item) {
  int64_t position = std::ranges::find(items, item) - items.begin();
  if (position == std::ssize(items))
    items.push_back(item);
  return position;
}

LLVM::LLVMFuncOp ImageBuilder::addFunction(StringRef kind, Emitter &emitter) {
  OwningOpRef<LLVM::LLVMFuncOp> function = emitter.finish();
  IRRewriter rewriter(getContext());
  std::ignore = runRegionDCE(rewriter, function->getBody());
  std::string text;
  llvm::raw_string_ostream stream(text);
  function->print(stream, OpPrintingFlags().assumeVerified());
  LLVM::LLVMFuncOp &twin = functionsByText[text];
  if (!twin)
    twin = getOrBuild(cat(kind.str(), ".", functionsByText.size()),
                      [&] { return std::move(function); });
  return twin;
}

LLVM::LLVMFuncOp ImageBuilder::getOrBuild(StringRef name,
                                          function_ref<OwningOpRef<LLVM::LLVMFuncOp>()> build) {
  if (auto existing = code->lookupSymbol<LLVM::LLVMFuncOp>(name))
    return existing;
  LLVM::LLVMFuncOp function = build().release();
  function.setSymName(name);
  function.setNoInline(true);
  code->push_back(function);
  return function;
}

int64_t ImageBuilder::addEntryPoint(LLVM::LLVMFuncOp function) {
  exported[entryPoints] = function;
  return entryPoints++;
}

int64_t ImageBuilder::addMessage(StringRef text) {
  return intern(model.program.messages, text.str());
}

int64_t ImageBuilder::addResident(const Constant &constant, LLVM::LLVMFuncOp pack, int64_t bytes) {
  Resident resident{intern(model.constants, constant), std::nullopt, bytes};
  if (pack)
    resident.pack = intern(exported, pack);
  return intern(residents, resident);
}

OwningOpRef<ModuleOp> ImageBuilder::finish() {
  Type pointer = LLVM::LLVMPointerType::get(getContext());
  Emitter emit(getContext(), target, {IntegerType::get(getContext(), 64), pointer, pointer});
  for (auto [number, function] : llvm::enumerate(exported))
    emit.when(equal(emit.parameter(0), number),
              [&] { emit.call(function, {emit.parameter(1), emit.parameter(2)}); });
  LLVM::LLVMFuncOp dispatcher = getOrBuild(dispatcherName, [&] { return emit.finish(); });
  dispatcher.setLinkage(LLVM::Linkage::External);
  dispatcher.setSection(dispatcherSection);
  model.program.images.push_back({target.name, target.features, residents, {}});
  return std::move(code);
}

OwningOpRef<ModuleOp> codegen::generateKernels(ModuleOp prepared, const Target &target,
                                               CompiledModel &model) {
  ImageBuilder image(prepared, target, model);
  model.program.entryPoints.clear();
  for (func::FuncOp function : prepared.getOps<func::FuncOp>()) {
    OwningOpRef<func::FuncOp> copy = function.clone();
    int64_t number = image.addEntryPoint(generateEntryPoint(image, *copy));
    model.program.entryPoints.push_back({function.getName().str(), hir::getInputs(function),
                                         hir::getOutputs(function), number,
                                         choosePartElements(image, function)});
  }
  return image.finish();
}
