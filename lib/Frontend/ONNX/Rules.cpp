//===- Rules.cpp - The table of ONNX operators ----------------------------===//

#include "Rules.h"

namespace itc::frontend::onnx {

const Rules &Rules::all() {
  static const Rules rules = [] {
    Rules result;
    for (auto addFamily : {addActivationRules, addAttentionRules, addCreationRules,
                           addElementwiseRules, addIndexingRules, addLayerRules, addLayoutRules,
                           addNormalizationRules, addReductionRules})
      addFamily(result);
    return result;
  }();
  return rules;
}

void Rules::add(const std::string &name, int64_t since, Rule rule) {
  [[maybe_unused]] bool isNew = table[name].emplace(since, std::move(rule)).second;
  assert(isNew && "two rules for one version of an operator");
}

const Rule *Rules::find(const std::string &name, int64_t opset) const {
  auto versions = table.find(name);
  if (versions == table.end())
    return nullptr;
  auto newest = versions->second.lower_bound(opset);
  return newest == versions->second.end() ? nullptr : &newest->second;
}

} // namespace itc::frontend::onnx
