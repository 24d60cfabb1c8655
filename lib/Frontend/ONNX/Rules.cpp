//===- Rules.cpp - The table of ONNX operators ----------------------------===//

#include "Rules.h"

#include "itc/Frontend/ONNX.h"

namespace itc::frontend::onnx {

const Rules &Rules::all() {
  static const Rules rules = [] {
    Rules result;
    for (auto addFamily : {addActivationRules,  addAttentionRules,     addControlFlowRules,
                           addCreationRules,    addElementwiseRules,   addIndexingRules,
                           addLayerRules,       addLayoutRules,        addLinearAttentionRules,
                           addLossRules,        addMicrosoftRules,     addMicrosoftQuantizedRules,
                           addNGramRules,       addNormalizationRules, addQuantizedRules,
                           addRearrangingRules, addRecurrentRules,     addReductionRules,
                           addReorderingRules,  addResamplingRules,    addSamplingRules,
                           addSelectionRules,   addSignalRules})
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

std::map<std::string, Extents> Rules::list() const {
  std::map<std::string, Extents> operators;
  for (const auto &[name, versions] : table)
    for (const auto &version : llvm::reverse(versions))
      operators[name].push_back(version.first);
  return operators;
}

std::string describeOperators() {
  std::map<std::string, std::string> rows;
  for (auto [name, opsets] : Rules::all().list()) {
    size_t dot = name.rfind('.');
    bool isStandard = dot == std::string::npos;
    if (isStandard)
      opsets.front() = std::max(opsets.front(), firstOpset);
    rows[isStandard ? "ai.onnx" : name.substr(0, dot)] +=
        cat("| ", isStandard ? name : name.substr(dot + 1), " | ", commaSeparated(opsets), " |\n");
  }
  std::string text = cat("# Supported ONNX operators\n\n"
                         "`itc-translate --list-operators` prints this page from the importer's "
                         "rules. An operator is\n"
                         "supported from the first opset in its row up to ",
                         lastOpset,
                         ", and each further one starts another\n"
                         "rule. [onnx.md](onnx.md) has the limits.\n");
  for (const auto &[domain, table] : rows)
    text += cat("\n## ", domain, "\n\n| Operator | Opsets |\n|---|---|\n", table);
  return text;
}

} // namespace itc::frontend::onnx
