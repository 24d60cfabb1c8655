//===- Rules.cpp - The table of PyTorch's operators -----------------------===//

#include "Rules.h"

#include "llvm/ADT/StringExtras.h"

namespace itc::frontend::torch {

const Rules &Rules::all() {
  static const Rules rules = [] {
    Rules result;
    for (auto addFamily :
         {addActivationRules, addAttentionRules, addControlFlowRules, addConvolutionRules,
          addCreationRules, addElementwiseRules, addIndexingRules, addLayoutRules,
          addNormalizationRules, addProductRules, addRecurrentRules, addReductionRules,
          addReorderingRules, addResamplingRules, addSizeRules, addSliceRules, addViewRules})
      addFamily(result);
    return result;
  }();
  return rules;
}

void Rules::addIn(llvm::StringRef space, llvm::StringRef names, const Rule &rule) {
  for (llvm::StringRef name : llvm::split(names, ' ')) {
    [[maybe_unused]] bool isNew = table.emplace((space + "." + name).str(), rule).second;
    assert(isNew && "two rules for one operator");
  }
}

const Rule *Rules::find(const std::string &op, const std::string &overload) const {
  for (const std::string &name : {cat(op, ".", overload), op})
    if (auto rule = table.find(name); rule != table.end())
      return &rule->second;
  return nullptr;
}

} // namespace itc::frontend::torch
