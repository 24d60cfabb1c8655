//===- Model.cpp - A module as a model: its signature and its weights -----===//

#include "itc/Dialect/HIR/IR/HIROps.h"
#include "itc/Support/Error.h"

using namespace mlir;
namespace fs = std::filesystem;

namespace itc::hir {

func::FuncOp getMainFunction(ModuleOp module) {
  auto function = module.lookupSymbol<func::FuncOp>(mainFunctionName);
  if (!function || function.isExternal())
    fail("expected the module to define a function @", mainFunctionName.str());
  return function;
}

static TensorSpec describe(Type type, StringAttr name, const std::string &fallbackName) {
  std::string text = name ? name.str() : fallbackName;
  auto tensor = dyn_cast<TensorType>(type);
  if (!tensor)
    fail("expected '", text, "' to be a !hir.tensor");
  return {text, tensor.getHostType(), tensor.getShape()};
}

std::vector<TensorSpec> getInputs(func::FuncOp function) {
  std::vector<TensorSpec> inputs;
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
    auto name = function.getArgAttrOfType<StringAttr>(index, HIRDialect::nameAttrName);
    const TensorSpec &input = inputs.emplace_back(describe(type, name, cat("input_", index)));
    for (const Dim &dim : input.shape)
      if (!dim.constant() && !dim.name())
        fail("input '", input.name, "': expected a constant or a name, but found ", dim);
  }
  return inputs;
}

std::vector<TensorSpec> getOutputs(func::FuncOp function) {
  std::vector<TensorSpec> outputs;
  for (auto [index, type] : llvm::enumerate(function.getResultTypes())) {
    auto name = function.getResultAttrOfType<StringAttr>(index, HIRDialect::nameAttrName);
    outputs.push_back(describe(type, name, cat("output_", index)));
  }
  return outputs;
}

/// The blobs that the ops of any dialect hold.
static std::set<std::string> collectBlobs(ModuleOp module) {
  std::set<std::string> names;
  AttrTypeWalker walker;
  walker.addWalk([&](BlobAttr blob) { names.insert(blob.getContentName().str()); });
  module.walk([&](Operation *op) { walker.walk(op->getAttrDictionary()); });
  return names;
}

void releaseUnusedWeights(ModuleOp module, ModuleOp other) {
  std::set<std::string> names = collectBlobs(module);
  if (other)
    names.merge(collectBlobs(other));
  getWeightStore(module.getContext()).retain(names);
}

static bool isStandardStream(const Path &textFile) { return textFile == "-"; }

/// Links are resolved, so that `..` in a relative path means what it says.
static Path folderOf(const Path &textFile) {
  return fs::weakly_canonical(fs::absolute(textFile).parent_path());
}

void attachWeights(ModuleOp module, const Path &textFile) {
  auto attribute = module->getAttrOfType<StringAttr>(HIRDialect::weightsAttrName);
  if (!attribute)
    return;
  Path folder = fs::weakly_canonical(folderOf(textFile) / attribute.str());
  WeightStore &store = getWeightStore(module.getContext());
  store.setFolder(folder);
  // Loading now keeps the failure out of whichever pass would first need the blob.
  for (const std::string &name : collectBlobs(module)) {
    if (!fs::is_regular_file(folder / name))
      fail("the weight ", name, " is missing from ", folder.string());
    store.get(name, ElementType::U8, {static_cast<int64_t>(fs::file_size(folder / name))});
  }
}

void saveWeights(ModuleOp module, const Path &textFile) {
  module->removeAttr(HIRDialect::weightsAttrName);
  std::set<std::string> names = collectBlobs(module);
  if (names.empty())
    return;
  WeightStore &store = getWeightStore(module.getContext());
  if (store.getFolder().empty()) {
    std::string stem = isStandardStream(textFile) ? "stdout" : textFile.stem().string();
    store.setFolder(folderOf(textFile) / (stem + ".weights"));
  }
  store.save(names);
  Path folder = store.getFolder();
  if (!isStandardStream(textFile))
    folder = fs::proximate(folder, folderOf(textFile));
  module->setAttr(HIRDialect::weightsAttrName,
                  StringAttr::get(module.getContext(), folder.string()));
}

} // namespace itc::hir
