//===- Rules.h - The table of PyTorch's operators -------------------------===//

#pragma once

#include "Node.h"

namespace itc::frontend::torch {

/// A node's results in order. Those at the end may be left out, and are then refused
/// where they are used.
struct Results {
  Results() = default;
  Results(Expr only) : values{only} {}
  Results(Variable only) : values{std::move(only)} {}
  Results(const std::vector<Expr> &all) : values(all.begin(), all.end()) {}
  Results(std::vector<Variable> all) : values(std::move(all)) {}

  std::vector<Variable> values;
};

using Rule = std::function<Results(Node &)>;

class Rules {
public:
  /// The rules of all families.
  static const Rules &all();

  /// `names` are separated by spaces. `add` stands for all overloads of `aten.add` and of
  /// its in-place form, and `add.Tensor` for one, which takes precedence.
  void add(llvm::StringRef names, const Rule &rule) { addIn("aten", names, rule); }
  void addIn(llvm::StringRef space, llvm::StringRef names, const Rule &rule);
  /// Null if there is no rule.
  const Rule *find(const std::string &op, const std::string &overload) const;

private:
  std::map<std::string, Rule> table;
};

void addActivationRules(Rules &rules);
void addAttentionRules(Rules &rules);
void addControlFlowRules(Rules &rules);
void addConvolutionRules(Rules &rules);
void addCreationRules(Rules &rules);
void addElementwiseRules(Rules &rules);
void addIndexingRules(Rules &rules);
void addLayoutRules(Rules &rules);
void addNormalizationRules(Rules &rules);
void addProductRules(Rules &rules);
void addRecurrentRules(Rules &rules);
void addReductionRules(Rules &rules);
void addReorderingRules(Rules &rules);
void addResamplingRules(Rules &rules);
void addSizeRules(Rules &rules);
void addSliceRules(Rules &rules);
void addViewRules(Rules &rules);

//===----------------------------------------------------------------------===//
// What several families share
//===----------------------------------------------------------------------===//

/// The operands in one type that holds the values of both.
std::pair<Expr, Expr> inCommonType(Expr lhs, Expr rhs);
Expr compareValues(CompareKind kind, Expr lhs, Expr rhs);
/// The quotient, rounded down.
Expr floorDivide(Expr lhs, Expr rhs);
Expr vectorNorm(Expr x, double order, const Extents &axes);
/// `x * transpose(weight) + bias`, where `bias` may be null.
Expr linear(Expr x, Expr weight, Expr bias);

/// A numerator and a denominator, if `number` is a small multiple of a power of two.
std::optional<std::pair<Dim, Dim>> asFraction(double number);

/// Whether an index, which may be null, selects by truth and not by position.
bool isMask(Expr index);
/// For each axis of `mask`, the coordinates of its true elements.
std::vector<Expr> positionsOf(Expr mask);
/// The coordinates, along every axis, of the elements `x[indices]`. Null takes an axis whole.
std::vector<Expr> coordinatesOf(Expr x, const std::vector<Expr> &given);
/// The views that `slice` and `select` take of `self`.
View sliceView(Node &node);
View selectView(Node &node);

} // namespace itc::frontend::torch
