//===- Activations.cpp - ONNX's activation functions ----------------------===//

#include "Common.h"

namespace itc::frontend::onnx {

static Expr selu(Node &node) {
  return node.number("gamma", 1.05070102F) * elu(node[0], node.number("alpha", 1.67326319F));
}

static Expr celu(Node &node) {
  float alpha = node.number("alpha", 1);
  return maximum(node[0], 0) + minimum(alpha * (exp(node[0] / alpha) - 1), 0);
}

static Expr gelu(Node &node) {
  return node.choice<bool>("approximate", {{"none", false}, {"tanh", true}})
             ? tanhGelu(node[0])
             : unary(UnaryKind::Gelu, node[0]);
}

static Expr shrink(Node &node) {
  Expr x = convert(node[0], ElementType::F32);
  float bias = node.number("bias", 0), limit = node.number("lambd", 0.5);
  return convert(where(less(x, -limit), x + bias, where(greater(x, limit), x - bias, 0)),
                 node[0].type());
}

static Expr swish(Node &node) { return node[0] * sigmoid(node[0] * node.number("alpha", 1)); }

/// An activation of the first input, times the second.
static Rule gating(Expr (*activation)(Node &)) {
  return [activation](Node &node) { return activation(node) * conform(node[1], node[0].shape()); };
}

static Expr hardmax(Expr x, int64_t axis) {
  return convert(equal(indicesAlong(x, axis), argExtreme(ReduceKind::Max, x, axis)), x.type());
}

/// Before opset 13, these operators take all axes from `axis` on as one.
static void addAlongAxis(Rules &rules, const std::string &name, Expr (*function)(Expr, int64_t)) {
  rules.add(name, 1, [function](Node &node) {
    Expr x = node[0];
    return reshape(function(flattenFrom(x, x.axis(node.integer("axis", 1))), -1), x.shape());
  });
  rules.add(name, 13,
            [function](Node &node) { return function(node[0], node.integer("axis", -1)); });
}

void addActivationRules(Rules &rules) {
  rules.add("Relu", 6, [](Node &node) { return maximum(node[0], 0); });
  rules.add("LeakyRelu", 6,
            [](Node &node) { return leakyRelu(node[0], node.number("alpha", 0.01F)); });
  rules.add("PRelu", 7, [](Node &node) { return leakyRelu(node[0], node[1]); });
  rules.add("ThresholdedRelu", 10, [](Node &node) {
    return where(greater(node[0], node.number("alpha", 1)), node[0], 0);
  });
  rules.add("Elu", 6, [](Node &node) { return elu(node[0], node.number("alpha", 1)); });
  rules.add("Selu", 6, selu);
  rules.add("Celu", 12, celu);
  rules.add("Gelu", 20, gelu);
  rules.add("Tanh", 6, [](Node &node) { return tanh(node[0]); });
  rules.add("Sigmoid", 6, [](Node &node) { return sigmoid(node[0]); });
  rules.add("Swish", 24, swish);
  rules.add("SwiGLU", 28, gating(swish));
  rules.add("GeGLU", 29, gating(gelu));
  rules.add("HardSigmoid", 6, [](Node &node) {
    return hardSigmoid(node[0], node.number("alpha", 0.2F), node.number("beta", 0.5));
  });
  rules.add("HardSwish", 14, [](Node &node) { return node[0] * hardSigmoid(node[0]); });
  rules.add("Softplus", 1, [](Node &node) { return softplus(node[0]); });
  rules.add("Softsign", 1, [](Node &node) { return node[0] / (1 + abs(node[0])); });
  rules.add("Mish", 18, [](Node &node) { return node[0] * tanh(softplus(node[0])); });
  rules.add("Shrink", 9, shrink);
  addAlongAxis(rules, "Softmax", softmax);
  addAlongAxis(rules, "LogSoftmax", logSoftmax);
  addAlongAxis(rules, "Hardmax", hardmax);
}

} // namespace itc::frontend::onnx
