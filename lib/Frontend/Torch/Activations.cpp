//===- Activations.cpp - ATen's activation functions ----------------------===//

#include "Rules.h"
#include "itc/Frontend/Formulas.h"

namespace itc::frontend::torch {

static Rule alongAxis(Expr (*function)(Expr, int64_t)) {
  return [function](Node &node) {
    node.ignore({"half_to_float"});
    Expr x = node.promoted("self");
    return reshape(function(x.rank() == 0 ? withRank(x, 1) : x, node.integer("dim")), x.shape());
  };
}

static Expr gelu(Node &node) {
  std::string approximation = node.text("approximate", "none");
  if (approximation != "none" && approximation != "tanh")
    fail("the approximation '", approximation, "' is not supported");
  return approximation == "none" ? unary(UnaryKind::Gelu, node.self()) : tanhGelu(node.self());
}

static Expr gatedLinearUnit(Node &node) {
  Expr x = node.self();
  int64_t axis = node.integer("dim", -1);
  Dim half = floorDiv(x.dim(axis), 2);
  return narrow(x, axis, 0, half) * sigmoid(narrow(x, axis, half, half));
}

static Expr thresholdedSoftplus(Node &node) {
  double beta = node.number("beta", 1);
  Expr scaled = node.self() * beta;
  return where(greater(scaled, node.number("threshold", 20)), node.self(), softplus(scaled) / beta);
}

static Results dropout(Node &node) {
  if (node.number("p") != 0 && node.flag("train", true))
    fail("training mode is not supported; call eval() before exporting");
  node.ignore({"train"});
  return node.variable(node.has("input") ? "input" : "self");
}

void addActivationRules(Rules &rules) {
  auto add = [&](llvm::StringRef names, Expr (*function)(Node &, Expr)) {
    rules.add(names, [function](Node &node) { return function(node, node.promoted("self")); });
  };
  add("relu", [](Node &, Expr x) { return maximum(x, 0); });
  add("relu6", [](Node &, Expr x) { return clamp(x, 0, 6); });
  add("hardtanh", [](Node &node, Expr x) {
    return clamp(x, node.number("min_val", -1), node.number("max_val", 1));
  });
  add("leaky_relu",
      [](Node &node, Expr x) { return leakyRelu(x, node.number("negative_slope", 0.01)); });
  add("prelu", [](Node &node, Expr x) {
    return leakyRelu(x, x.rank() < 2 ? reshape(node["weight"], {}) : perChannel(node["weight"], x));
  });
  add("_prelu_kernel", [](Node &node, Expr x) { return leakyRelu(x, node["weight"]); });
  add("threshold", [](Node &node, Expr x) {
    return where(compare(CompareKind::Le, x, node.promoted("threshold")), node.promoted("value"),
                 x);
  });
  add("elu", [](Node &node, Expr x) {
    return node.number("scale", 1) * elu(x, node.number("alpha", 1), node.number("input_scale", 1));
  });
  add("selu", [](Node &, Expr x) { return 1.0507009873554805 * elu(x, 1.6732632423543772); });
  add("celu", [](Node &node, Expr x) {
    return elu(x, node.number("alpha", 1), 1 / node.number("alpha", 1));
  });
  add("sigmoid special_expit", [](Node &, Expr x) { return sigmoid(x); });
  add("log_sigmoid", [](Node &, Expr x) { return -softplus(-x); });
  add("silu", [](Node &, Expr x) { return x * sigmoid(x); });
  add("mish", [](Node &, Expr x) { return x * tanh(softplus(x)); });
  add("hardsigmoid", [](Node &, Expr x) { return hardSigmoid(x); });
  add("hardswish", [](Node &, Expr x) { return x * hardSigmoid(x); });
  add("hardshrink", [](Node &node, Expr x) {
    return where(compare(CompareKind::Le, abs(x), node.number("lambd", 0.5)), 0, x);
  });
  add("softshrink", [](Node &node, Expr x) {
    return x - clamp(x, -node.number("lambd", 0.5), node.number("lambd", 0.5));
  });
  rules.add("gelu", gelu);
  rules.add("glu", gatedLinearUnit);
  rules.add("softplus", thresholdedSoftplus);
  rules.add("softmax _softmax", alongAxis(softmax));
  rules.add("_safe_softmax", alongAxis(safeSoftmax));
  rules.add("log_softmax _log_softmax", alongAxis(logSoftmax));
  rules.add("dropout feature_dropout alpha_dropout feature_alpha_dropout native_dropout", dropout);
}

} // namespace itc::frontend::torch
