//===- ControlFlow.cpp - PyTorch's higher-order operators -----------------===//

#include "itc/Frontend/ControlFlow.h"

#include "Rules.h"

namespace itc::frontend::torch {

/// A wrapper takes `settings` arguments, then a body, and then the body's operands.
static Rule inlining(int64_t settings) {
  return [settings](Node &node) {
    for (int64_t position : hir::axisRange(0, settings))
      node.ignore({cat(position)});
    std::vector<Variable> operands;
    for (int64_t position : hir::axisRange(settings + 1, node.argumentCount()))
      operands.push_back(node.variable(cat(position)));
    return node.invoke(cat(settings), operands);
  };
}

/// The results of a body that must not change its operands, which follow one another.
static Exprs apply(Node &node, Node::Name body, Exprs operands, const Exprs &others = {}) {
  llvm::append_range(operands, others);
  std::vector<Variable> variables;
  for (Expr operand : operands)
    variables.emplace_back(operand, "changing the operands of a branch or a loop is not supported");
  Exprs results;
  for (const Variable &result : node.invoke(body, variables))
    results.push_back(result.read());
  return results;
}

static Results conditional(Node &node) {
  // A predicate that is known leaves one branch unread.
  node.ignore({"1", "2"});
  Exprs operands = node.tensors("3");
  return branch(
      convert(node["0"], ElementType::Bool), [&] { return apply(node, "1", operands); },
      [&] { return apply(node, "2", operands); });
}

static Results whileLoop(Node &node) {
  Exprs captured = node.tensors("3");
  auto withCondition = [&](Exprs carried) {
    Exprs condition = apply(node, "0", carried, captured);
    if (condition.size() != 1)
      fail("expected one condition, but found ", condition.size());
    carried.insert(carried.begin(), condition.front());
    return carried;
  };
  Exprs results =
      loop(node.graph(), {.conditional = true, .carried = withCondition(node.tensors("2"))},
           [&](const Exprs &carried) {
             return withCondition(apply(node, "1", {carried.begin() + 1, carried.end()}, captured));
           });
  results.erase(results.begin());
  return results;
}

static Results scanRows(Node &node, const Exprs &carried, Node::Name sequences, Node::Name others) {
  Exprs captured = node.tensors(others);
  return loop(node.graph(), {.carried = carried, .sequences = node.tensors(sequences)},
              [&](const Exprs &operands) { return apply(node, "0", operands, captured); });
}

void addControlFlowRules(Rules &rules) {
  rules.addIn("higher_order", "cond", conditional);
  rules.addIn("higher_order", "while_loop", whileLoop);
  rules.addIn("higher_order", "scan",
              [](Node &node) { return scanRows(node, node.tensors("1"), "2", "3"); });
  rules.addIn("higher_order", "map_impl", [](Node &node) { return scanRows(node, {}, "1", "2"); });
  rules.addIn("higher_order", "wrap_with_set_grad_enabled", inlining(1));
  // Autocast only lowers the precision of floats, which are all computed in float32.
  rules.addIn("higher_order", "wrap_with_autocast", inlining(4));
}

} // namespace itc::frontend::torch
