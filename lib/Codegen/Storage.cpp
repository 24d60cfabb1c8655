//===- Storage.cpp - Which of an artifact's constants make each layer -----===//

#include "itc/Codegen/Storage.h"

#include "itc/Support/Error.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;
using Json = nlohmann::ordered_json;

/// A dictionary from each part's name to its value and its type.
static constexpr StringLiteral partsAttrName = "parts";

void codegen::recordParts(mir::LayerOpInterface layer, const StoredLayer &stored) {
  MLIRContext *context = layer.getContext();
  NamedAttrList parts(layer->getAttrOfType<DictionaryAttr>(partsAttrName));
  for (auto [name, member] : StoredLayer::parts())
    if (const std::optional<Tensor> &part = stored.*member)
      parts.set(name,
                ArrayAttr::get(context, {hir::toAttribute(context, *part),
                                         TypeAttr::get(hir::TensorType::get(
                                             context, toShape(part->shape()), part->type()))}));
  layer->setAttr(partsAttrName, parts.getDictionary(context));
}

static Constant constantOf(mir::LayerOpInterface layer, NamedAttribute part) {
  auto pair = dyn_cast<ArrayAttr>(part.getValue());
  auto type = pair && pair.size() == 2 ? dyn_cast<TypeAttr>(pair[1]) : nullptr;
  if (!type || !isa<hir::TensorType>(type.getValue()))
    fail("expected each part of layer '", layer.getLayerName().str(), "' to be a value and a type");
  return {pair[0], cast<hir::TensorType>(type.getValue()), nullptr};
}

Json codegen::describeStorage(ModuleOp module, std::vector<Constant> &constants) {
  auto indexOf = [&](const Constant &constant) {
    size_t index = llvm::find(constants, constant) - constants.begin();
    if (index == constants.size())
      constants.push_back(constant);
    return index;
  };
  SymbolTable symbols(module);
  Json storage = Json::array();
  for (mir::LayerOpInterface layer : mir::layersOf(module)) {
    auto weight = symbols.lookup<mir::WeightOp>(layer.getWeightAttr().getAttr());
    Json &entry = storage.emplace_back(Json{{"weight", indexOf(Constant::of(weight))}});
    for (NamedAttribute part : NamedAttrList(layer->getAttrOfType<DictionaryAttr>(partsAttrName)))
      entry[part.getName().str()] = indexOf(constantOf(layer, part));
    if (auto zeroPoint = layer->getAttrOfType<IntegerAttr>("zero_point"))
      entry["zero_point"] = zeroPoint.getInt();
  }
  return storage;
}

std::map<std::string, StoredLayer> codegen::readStorage(const Artifact &artifact,
                                                        ThreadPool &pool) {
  const Json report = Json::parse(artifact.report());
  const Json &storage = report.at("storage");
  std::vector<StoredLayer> layers(storage.size());
  pool.forEach(std::ssize(layers), [&](int64_t index) {
    const Json &entry = storage[index];
    layers[index].weight = artifact.constant(entry.at("weight"));
    for (auto [name, member] : StoredLayer::parts())
      if (entry.contains(name))
        layers[index].*member = artifact.constant(entry.at(name));
    layers[index].zeroPoint = entry.value("zero_point", 0);
  });
  std::map<std::string, StoredLayer> byName;
  for (auto [index, layer] : llvm::enumerate(layers)) {
    const Json &described = report.at("layers").at(index);
    layer.activationBits = described.at("activation_bits");
    byName[described.at("name")] = std::move(layer);
  }
  return byName;
}
