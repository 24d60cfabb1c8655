//===- Rules.h - The table of ONNX operators ------------------------------===//

#pragma once

#include "Node.h"

#include <functional>

namespace itc::frontend::onnx {

/// The versions of the default domain whose operators the rules follow.
inline constexpr int64_t firstOpset = 7, lastOpset = 29;

/// A node's outputs in order. Optional ones may be null, or left out at the end.
struct Results {
  Results(Expr only) : values{only} {}
  Results(std::vector<Expr> all) : values(std::move(all)) {}

  std::vector<Expr> values;
};

using Rule = std::function<Results(Node &)>;

class Rules {
public:
  /// The rules of all families.
  static const Rules &all();

  /// `rule` holds from opset `since` until a later rule for `name` takes over. A name
  /// outside the default domain starts with its domain and a dot.
  void add(const std::string &name, int64_t since, Rule rule);
  /// Null if there is no rule.
  const Rule *find(const std::string &name, int64_t opset) const;
  /// Each operator's name, with the opsets at which its rules start, in rising order.
  std::map<std::string, Extents> list() const;

private:
  std::map<std::string, std::map<int64_t, Rule, std::greater<>>> table;
};

void addActivationRules(Rules &rules);
void addAttentionRules(Rules &rules);
void addControlFlowRules(Rules &rules);
void addCreationRules(Rules &rules);
void addElementwiseRules(Rules &rules);
void addIndexingRules(Rules &rules);
void addLayerRules(Rules &rules);
void addLayoutRules(Rules &rules);
void addLinearAttentionRules(Rules &rules);
void addLossRules(Rules &rules);
void addMicrosoftRules(Rules &rules);
void addMicrosoftQuantizedRules(Rules &rules);
void addNGramRules(Rules &rules);
void addNormalizationRules(Rules &rules);
void addQuantizedRules(Rules &rules);
void addRearrangingRules(Rules &rules);
void addRecurrentRules(Rules &rules);
void addReductionRules(Rules &rules);
void addReorderingRules(Rules &rules);
void addResamplingRules(Rules &rules);
void addSamplingRules(Rules &rules);
void addSelectionRules(Rules &rules);
void addSignalRules(Rules &rules);

} // namespace itc::frontend::onnx
