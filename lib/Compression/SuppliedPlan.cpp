//===- SuppliedPlan.cpp - Sensitivities and widths from elsewhere ---------===//

#include "SuppliedPlan.h"

#include "itc/Compression/Request.h"
#include "itc/Dialect/MIR/IR/MIROps.h"
#include "itc/Support/Error.h"
#include "itc/Support/Text.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/JSON.h"

using namespace itc;
using namespace mlir;
namespace json = llvm::json;

namespace {
struct Entry {
  std::string name;
  std::optional<int> bits;
  std::optional<double> sensitivity;
};

struct PlanFile {
  std::vector<Entry> layers;
};

// NOLINTBEGIN(readability-identifier-naming, llvm-prefer-static-over-anonymous-namespace)
bool fromJSON(const json::Value &value, Entry &entry, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("name", entry.name) && fields.map("bits", entry.bits) &&
         fields.map("sensitivity", entry.sensitivity);
}

bool fromJSON(const json::Value &value, PlanFile &plan, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("layers", plan.layers);
}
// NOLINTEND(readability-identifier-naming, llvm-prefer-static-over-anonymous-namespace)
} // namespace

SuppliedPlan::SuppliedPlan(ModuleOp module, const Path &file) {
  if (file.empty())
    return;
  llvm::Expected<PlanFile> plan = json::parse<PlanFile>(readText(file), "plan");
  if (!plan)
    fail(file.string(), ": ", llvm::toString(plan.takeError()));
  llvm::StringSet<> names;
  for (mir::LayerOpInterface layer : mir::layersOf(module))
    names.insert(layer.getLayerName());
  for (const Entry &entry : plan->layers)
    inContext(cat(file.string(), ": layer '", entry.name, "'"), [&] {
      if (!names.erase(entry.name))
        fail("expected each of the layers that `itc inspect` lists at most once");
      if (!entry.bits && !entry.sensitivity)
        fail("expected bits or a sensitivity");
      // A report may hold 7 bits, and can serve as a plan.
      if (entry.bits && *entry.bits != 7)
        checkWidth(*entry.bits);
      if (entry.bits)
        bits[entry.name] = *entry.bits;
      if (entry.sensitivity && *entry.sensitivity < 0)
        fail("expected a sensitivity of 0 or more, but found ", *entry.sensitivity);
      if (entry.sensitivity)
        sensitivities[entry.name] = *entry.sensitivity;
    });
}

void SuppliedPlan::applySensitivities(ModuleOp module) const {
  DenseMap<mir::WeightOp, double> largest;
  for (mir::LayerOpInterface layer : mir::layersOf(module))
    if (auto found = sensitivities.find(layer.getLayerName()); found != sensitivities.end()) {
      double &value = largest[layer.lookupWeight()];
      value = std::max(value, found->second);
    }
  for (auto [weight, value] : largest)
    weight.setSensitivityAttr(Builder(module).getF64FloatAttr(value));
}
