//===- SourceNames.cpp - What the source model calls its tensors ----------===//
//
// An op's names are the metadata of a fused location: a dictionary from each name to the
// number of its result.
//
//===----------------------------------------------------------------------===//

#include "itc/Dialect/HIR/IR/SourceNames.h"

#include "itc/Dialect/HIR/IR/HIROps.h"

using namespace mlir;
using namespace itc;

static DictionaryAttr metadataOf(Location location) {
  auto fused = dyn_cast<FusedLoc>(location);
  return fused ? dyn_cast_if_present<DictionaryAttr>(fused.getMetadata()) : nullptr;
}

static void setMetadata(Operation *op, DictionaryAttr metadata) {
  op->setLoc(FusedLoc::get(op->getContext(), {hir::withoutNames(op->getLoc())}, metadata));
}

Location hir::withoutNames(Location location) {
  return metadataOf(location) ? cast<FusedLoc>(location).getLocations().front() : location;
}

void hir::addName(Value value, StringRef name) {
  auto result = dyn_cast<OpResult>(value);
  if (!result || isa<ConstantOp>(result.getOwner()) || name.empty())
    return;
  Builder builder(value.getContext());
  NamedAttrList names(metadataOf(value.getLoc()));
  names.set(name, builder.getIndexAttr(result.getResultNumber()));
  setMetadata(result.getOwner(), names.getDictionary(value.getContext()));
}

SmallVector<StringRef> hir::namesOf(Value value) {
  SmallVector<StringRef> names;
  if (auto result = dyn_cast<OpResult>(value))
    for (NamedAttribute entry : NamedAttrList(metadataOf(value.getLoc())))
      if (auto number = dyn_cast<IntegerAttr>(entry.getValue());
          number && number.getInt() == result.getResultNumber())
        names.push_back(entry.getName());
  return names;
}

namespace {
struct NameKeeper : RewriterBase::Listener {
  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint previous) override {
    if (!previous.isSet())
      op->setLoc(hir::withoutNames(op->getLoc()));
  }
  void notifyOperationReplaced(Operation *op, Operation *replacement) override {
    notifyOperationReplaced(op, replacement->getResults());
  }
  void notifyOperationReplaced(Operation *op, ValueRange replacements) override {
    for (auto [before, after] : llvm::zip(op->getResults(), replacements))
      for (StringRef name : after ? hir::namesOf(before) : SmallVector<StringRef>())
        hir::addName(after, name);
  }
};
} // namespace

GreedyRewriteConfig hir::keepingNames() {
  static NameKeeper keeper;
  return GreedyRewriteConfig().setListener(&keeper);
}

void hir::SourceNames::attachTo(ModuleOp module) const {
  Builder builder(module);
  SmallVector<NamedAttribute> byLayer;
  for (const auto &[layer, weight] : weights)
    byLayer.emplace_back(layer, builder.getStringAttr(weight));
  auto listOf = [&](const std::vector<std::string> &names) {
    return builder.getStrArrayAttr(llvm::to_vector_of<StringRef>(names));
  };
  setMetadata(module, builder.getDictionaryAttr({{"tensors", listOf(tensors)},
                                                 {"files", listOf(files)},
                                                 {"weights", builder.getDictionaryAttr(byLayer)}}));
}

hir::SourceNames hir::SourceNames::of(ModuleOp module) {
  SourceNames names;
  DictionaryAttr metadata = metadataOf(module.getLoc());
  if (!metadata)
    return names;
  for (auto [key, list] : {std::pair("tensors", &names.tensors), {"files", &names.files}})
    for (StringRef name : metadata.getAs<ArrayAttr>(key).getAsValueRange<StringAttr>())
      list->push_back(name.str());
  for (NamedAttribute entry : metadata.getAs<DictionaryAttr>("weights"))
    names.weights[entry.getName().str()] = cast<StringAttr>(entry.getValue()).str();
  return names;
}
