//===- Creation.cpp - ATen's operators that make tensors ------------------===//

#include "Rules.h"

namespace itc::frontend::torch {

/// The shape is given, or else it is that of `self`.
static Expr filled(Node &node, Expr value) {
  node.ignore({"self", "stride"});
  return broadcastTo(convert(value, node.resultType()),
                     node.has("size") ? node.sizes("size") : node.self().shape());
}

static Expr arange(Node &node) {
  GraphBuilder &graph = node.graph();
  Expr start = node.has("start") ? node["start"] : graph.size(0), end = node["end"];
  Expr step = node.has("step") ? node["step"] : graph.size(1);
  if (hir::getSplat(step.value()) == 0.0)
    fail("expected a step other than 0");
  Dim length;
  if (const auto &recorded = node.resultRecord().sizes;
      recorded.size() == 1 && recorded[0].expression.empty()) {
    length = recorded[0].example;
  } else {
    auto whole = [](Expr x) {
      if (isFloat(x.type()) && x.asNumber() != std::floor(x.asNumber()))
        fail("a range of varying length with a fractional bound or step is not supported");
      return convert(x, ElementType::I64).asSize();
    };
    length = 0 - floorDiv(whole(start) - whole(end), whole(step));
  }
  graph.requireNonNegative(length);
  ElementType type =
      isFloat(start.type()) || isFloat(step.type()) ? ElementType::F32 : ElementType::I64;
  Expr values = convert(graph.iota(1, 0, length), type);
  if (node.has("step"))
    values = values * convert(step, type);
  return hir::getSplat(start.value()) == 0.0 ? values : values + convert(start, type);
}

static Expr linspace(Node &node) {
  Expr start = convert(node["start"], ElementType::F32);
  Expr end = convert(node["end"], ElementType::F32);
  Dim steps = node.size("steps");
  Expr index = convert(node.graph().iota(1, 0, steps), ElementType::F32);
  Expr step = (end - start) / max(steps - 1, 1);
  // Each half counts from its own end, so both ends are exact.
  return where(less(index, max(floorDiv(steps, 2), 1)), start + step * index,
               end - step * (Operand(steps - 1) - index));
}

static Expr eye(Node &node) {
  Dim rows = node.size("n");
  return equal(node.graph().iota(2, 0, rows), node.graph().iota(2, 1, node.size("m", rows)));
}

static Rule triangle(CompareKind keeps) {
  return [keeps](Node &node) {
    Expr x = node.self();
    Expr diagonals = indicesAlong(x, -1) - indicesAlong(x, -2);
    return where(compare(keeps, diagonals, node.size("diagonal", 0)), x, 0);
  };
}

static Expr oneHot(Node &node) {
  Dim classes = node.size("num_classes", -1);
  if (classes == -1)
    fail("a number of classes that depends on the data is not supported; give num_classes");
  return equal(unsqueeze(node.self(), {-1}), node.graph().iota(1, 0, classes));
}

void addCreationRules(Rules &rules) {
  // Zeros are as good as any other content for an empty tensor.
  rules.add("zeros zeros_like new_zeros zero empty empty_like new_empty empty_strided",
            [](Node &node) { return filled(node, node.graph().scalar(0)); });
  rules.add("ones ones_like new_ones",
            [](Node &node) { return filled(node, node.graph().scalar(1)); });
  rules.add("full full_like new_full", [](Node &node) { return filled(node, node["fill_value"]); });
  rules.add("fill", [](Node &node) { return filled(node, node["value"]); });
  rules.add("scalar_tensor", [](Node &node) { return node["s"]; });
  rules.add("arange", arange);
  rules.add("linspace", linspace);
  rules.add("eye", eye);
  rules.add("tril", triangle(CompareKind::Le));
  rules.add("triu", triangle(CompareKind::Ge));
  rules.add("one_hot", oneHot);
}

} // namespace itc::frontend::torch
