//===- Planner.cpp - From a budget to each layer's precision --------------===//

#include "Stages.h"
#include "SuppliedPlan.h"
#include "itc/Codegen/ArtifactWriter.h"
#include "itc/Support/Error.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/GlobPattern.h"

using namespace mlir;
using namespace itc;
using namespace itc::mir;

/// An error of this share of the limit is not worth any time, however much room a size leaves.
static constexpr double negligibleShare = 0.02;

/// The widths that `--plan` and `--layer` give weights, by name. A shared weight takes the widest.
static llvm::StringMap<int> resolvePins(ModuleOp module, const Request &request) {
  SmallVector<LayerOpInterface> layers = layersOf(module);
  SuppliedPlan plan(module, request.plan);
  auto widths = llvm::map_to_vector(
      layers, [&](LayerOpInterface layer) { return plan.bits.lookup(layer.getLayerName()); });
  // Of several patterns that match a layer, the last wins.
  for (const std::string &pin : request.pins) {
    auto [pattern, value] = splitAssignment(pin);
    int bits = 0;
    if (pattern.empty() || StringRef(value).getAsInteger(10, bits))
      fail("expected GLOB=BITS, but found '", pin, "'");
    checkWidth(bits);
    std::optional<llvm::GlobPattern> glob =
        llvm::expectedToOptional(llvm::GlobPattern::create(pattern));
    bool matched = false;
    for (auto [layer, width] : llvm::zip(layers, widths)) {
      if (layer.getLayerName() == pattern || (glob && glob->match(layer.getLayerName()))) {
        width = bits;
        matched = true;
      }
    }
    if (!matched)
      fail("no layer matches '", pattern, "'; `itc inspect` lists their names");
  }
  llvm::StringMap<int> pinned;
  for (auto [layer, width] : llvm::zip(layers, widths))
    if (int &widest = pinned[layer.getWeightAttr().getValue()]; width > widest)
      widest = width;
  return pinned;
}

double itc::allowedBytes(ModuleOp module, const Request &request) {
  auto bytes = static_cast<double>(request.maxBytes().value_or(INT64_MAX));
  return request.ratio > 0 ? std::min(bytes, static_cast<double>(codegen::originalBytesOf(module)) /
                                                 request.ratio)
                           : bytes;
}

/// The weights of the convolutions that no other layer comes before. A later layer's range is set
/// by rare outliers and so has room, but pixels fill theirs.
static llvm::StringSet<> findStems(ModuleOp module) {
  llvm::StringSet<> stems;
  DenseSet<Value> afterLayer;
  module.walk([&](Operation *op) {
    bool follows =
        llvm::any_of(op->getOperands(), [&](Value in) { return afterLayer.contains(in); });
    if (auto conv = dyn_cast<ConvOp>(op); conv && !follows)
      stems.insert(conv.getWeight());
    if (follows || isa<LayerOpInterface>(op))
      afterLayer.insert_range(op->getResults());
  });
  return stems;
}

Planner::Planner(ModuleOp module, const Request &request, const Judge &judge) {
  llvm::StringMap<int> pinned = resolvePins(module, request);
  llvm::StringSet<> depthwise, winograd, stems = findStems(module);
  SymbolTable symbols(module);
  module.walk([&](ConvOp op) {
    if (op.isDepthwise())
      depthwise.insert(op.getWeight());
    if (op.hasWinogradShape(symbols.lookup<WeightOp>(op.getWeight()).getExtents()))
      winograd.insert(op.getWeight());
  });
  for (WeightOp weight : floatWeights(module)) {
    LayerFacts &facts = layers.emplace_back(factsOf(weight));
    // With few rows a layer waits for its weights, and would read them twice.
    constexpr double leastRowsForWords = 4;
    facts.gainsFromWords =
        !depthwise.contains(weight.getName()) && facts.work >= leastRowsForWords * facts.size;
    facts.gainsFromRuns = facts.gainsFromWords && !winograd.contains(weight.getName());
    facts.needsHeadroom =
        request.bits == 0 && !request.hasSizeBudget() && stems.contains(weight.getName());
    if (int bits = pinned.lookup(weight.getName()); bits != 0 || request.bits != 0)
      facts.pinnedBits = bits != 0 ? bits : request.bits;
    Tensor tensor = weight.getTensor();
    facts.isFinite = allFinite(asMatrix(tensor).values);
    facts.fitsHalf = fitsHalf(asMatrix(tensor).values);
  }
  if (request.prefer == "accuracy")
    policy.speedShare = 0;
  else if (request.bits != 0)
    policy.speedError = policy.speedShare * judge.limit();
  else if (request.hasSizeBudget())
    policy.speedError = judge.limit(negligibleShare);
  else
    policy.paysInBytes = true;
}

double Planner::levelForBytes(double bytes) const {
  return findLevel([&](double level) { return plan(level).bytes < bytes; }).second;
}

double Planner::levelForError(double error) const {
  return findLevel([&](double level) { return plan(level).error > error; }).first;
}

void Planner::apply(ModuleOp module, double level) const {
  Builder builder(module);
  Plan chosen = plan(level);
  // Where every width is pinned the level plans nothing, so the classes go by the error
  // that those widths give.
  if (llvm::all_of(layers, [](const LayerFacts &layer) { return layer.pinnedBits.has_value(); }))
    level =
        chosen.error /
        llvm::sum_of(llvm::map_range(layers, [](const LayerFacts &layer) { return layer.size; }));
  for (auto [weight, facts, precision] :
       llvm::zip_equal(floatWeights(module), layers, chosen.layers)) {
    weight.setBits(precision.bits);
    weight.setActivationBits(precision.activationBits);
    weight.setReason(precision.reason);
    weight.setStepAttr(precision.step ? builder.getF64FloatAttr(*precision.step) : nullptr);
    if (!weight.getIdm())
      continue;
    weight.setImportance(importanceOf(idealBits(facts.idm, level)));
    weight.setPredictedErrorAttr(builder.getF64FloatAttr(precision.error));
  }
}
