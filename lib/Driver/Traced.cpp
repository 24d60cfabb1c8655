//===- Traced.cpp - A model that shows its tensors ------------------------===//

#include "Traced.h"

#include "Explorer.h"

#include "itc/Compression/Rewriting.h"
#include "itc/Conversion/Passes.h"
#include "itc/Dialect/MIR/IR/MapBuilder.h"
#include "itc/Frontend/Import.h"

using namespace itc;
using namespace mlir;

TracedModel::TracedModel(const Path &file, const Specialization &specialization)
    : module(importModel(*context, file, specialization)), names(hir::SourceNames::of(*module)),
      graph(explorer::describeGraph(*module)) {
  func::FuncOp function = hir::getMainFunction(*module);
  outputCount = function.getNumResults();
  for (Operation &op : function.front())
    for (Value result : op.getResults())
      if (SmallVector<StringRef> aliases = hir::namesOf(result); !aliases.empty()) {
        size_t position = addResult(result);
        for (StringRef name : aliases)
          positions[name.str()] = position;
      }
  convertToMIR(*module);
}

size_t TracedModel::addResult(Value value) {
  func::FuncOp function = hir::getMainFunction(*module);
  unsigned position = function.getNumResults();
  std::ignore = function.insertResult(position, value.getType(), {});
  function.front().getTerminator()->insertOperands(position, value);
  return position;
}

bool TracedModel::matches(const StoredLayers &stored) const {
  SmallVector<mir::LayerOpInterface> layers = mir::layersOf(*module);
  return layers.size() == stored.size() && llvm::all_of(layers, [&](mir::LayerOpInterface layer) {
           auto found = stored.find(layer.getLayerName().str());
           return found != stored.end() &&
                  found->second.weight.shape() == layer.lookupWeight().getExtents();
         });
}

std::string TracedModel::weightNameOf(mir::LayerOpInterface layer) const {
  auto found = names.weights.find(layer.getLayerName().str());
  return found == names.weights.end() ? layer.getLayerName().str() + ".weight" : found->second;
}

StoredLayers TracedModel::weightsLike(const TracedModel &other) const {
  StoredLayers byWeight, byLayer;
  for (mir::LayerOpInterface layer : mir::layersOf(*module))
    byWeight[weightNameOf(layer)].weight = layer.lookupWeight().getTensor();
  for (mir::LayerOpInterface layer : mir::layersOf(*other.module))
    if (auto found = byWeight.find(other.weightNameOf(layer)); found != byWeight.end())
      byLayer[layer.getLayerName().str()] = found->second;
  return byLayer;
}

std::map<std::string, size_t> TracedModel::showLayers() {
  std::map<std::string, size_t> shown;
  for (auto layer : hir::getMainFunction(*module).front().getOps<mir::LayerOpInterface>())
    shown[layer.getLayerName().str()] = addResult(layer.getOutput());
  return shown;
}

static void rewrite(mir::LayerOpInterface layer, const StoredLayer &stored, bool sharesInput) {
  layer.lookupWeight().setTensor(stored.weight);
  if (isa<mir::EmbeddingOp>(layer) && stored.bias)
    addTableFactors(layer, stored);
  if (stored.scales)
    surroundIntegers(layer, stored, sharesInput);
}

void TracedModel::become(const StoredLayers &stored) {
  // Which readers share a convolution's bytes depends on the order, so it is the compiler's.
  SmallVector<mir::LayerOpInterface> layers = mir::layersOf(*module);
  for (mir::WeightOp weight : module->getOps<mir::WeightOp>())
    for (mir::LayerOpInterface layer : layers)
      if (layer.getWeightAttr().getAttr() == weight.getSymNameAttr())
        rewrite(layer, stored.at(layer.getLayerName().str()), /*sharesInput=*/true);
  hir::releaseUnusedWeights(*module);
}

std::map<std::string, size_t> TracedModel::addTwins(const StoredLayers &stored) {
  func::FuncOp function = hir::getMainFunction(*module);
  SymbolTable symbols(*module);
  std::map<std::string, size_t> pairs;
  auto builder = mir::ExprBuilder::atBlockBegin(function.getLoc(), &function.front());
  auto chosen = mir::ConstantOp::create(builder, Tensor(ElementType::I64, {1}));
  chosen.setVariable("choice");
  choice = codegen::Constant::of(chosen);
  for (auto layer : llvm::to_vector(function.front().getOps<mir::LayerOpInterface>())) {
    std::string name = layer.getLayerName().str();
    auto twin = cast<mir::LayerOpInterface>(OpBuilder(layer).clone(*layer));
    StringAttr weight = symbols.insert(layer.lookupWeight().clone(), Block::iterator(function));
    twin->setAttr("weight", FlatSymbolRefAttr::get(weight));
    builder.setInsertionPointAfter(layer);
    size_t position = function.getNumResults();
    Value either = mir::buildMap(
        builder, hir::typeOf(layer.getOutput()), {chosen, twin.getOutput(), layer.getOutput()},
        [&](mir::Exprs in) { return select(equal(in[0], position), in[1], in[2]); });
    layer.getOutput().replaceAllUsesExcept(either, either.getDefiningOp());
    pairs[name] = addResult(layer.getOutput());
    addResult(twin.getOutput());
    rewrite(twin, stored.at(name), /*sharesInput=*/false);
  }
  return pairs;
}

void TracedModel::load(int threads) {
  ThreadPool pool(threads);
  compiled = codegen::Backend(codegen::selectTargets({"host"}), pool).compile(*module);
  executable = compiled.load(threads);
  calls.emplace(*executable);
}

void TracedModel::chooseTwin(size_t position) {
  if (std::optional<int64_t> index = compiled.find(choice))
    executable->replaceConstant(*index,
                                Tensor::fromValues(ElementType::I64, {1}, std::array{position}));
}
