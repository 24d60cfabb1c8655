//===- MicrosoftQuantized.cpp - What ONNX Runtime's quantizers emit -------===//

#include "Common.h"

namespace itc::frontend::onnx {

/// The floats that three inputs from `first` on stand for: integers, scale and zero point.
static Expr operandAt(Node &node, size_t first) {
  return centered(node[first], node.optional(first + 2)) * node[first + 1];
}

/// Quantizes by the scale at input `first`, and the zero point after it.
static Expr resultAt(Node &node, size_t first, Expr floats) {
  Expr zeroPoint = node.optional(first + 1);
  return roundToIntegers(floats / node[first], zeroPoint, (zeroPoint ? zeroPoint : node[0]).type());
}

static Expr qGemm(Node &node) {
  Expr zeroPoint = node.optional(5);
  if (zeroPoint && node.flag("transB"))
    zeroPoint = reshape(zeroPoint, {-1, 1});
  Expr sums =
      multiplyTransposed(node, centered(node[0], node.optional(2)), centered(node[3], zeroPoint));
  if (Expr bias = node.optional(6))
    sums = sums + convert(bias, ElementType::F32);
  Expr result = sums * (node[1] * node[4] * node.number("alpha", 1));
  return node.optional(7) ? resultAt(node, 7, result) : result;
}

static Expr qLinearConcat(Node &node) {
  std::vector<Expr> parts;
  for (size_t first = 2; node.optional(first); first += 3)
    parts.push_back(operandAt(node, first));
  return resultAt(node, 0, concat(parts, node.get<int64_t>("axis")));
}

static Expr qLinearGlobalAveragePool(Node &node) {
  int64_t first = node.flag("channels_last") ? 1 : 2;
  Extents spatial = hir::axisRange(first, first + node[0].expectRankAtLeast(2).rank() - 2);
  return resultAt(node, 3, mean(operandAt(node, 0), spatial));
}

static Expr dynamicQuantizeMatMul(Node &node) {
  std::vector<Expr> input = quantizeDynamically(node[0]);
  Expr sums = matmul(centered(input[0], input[2]), operandAt(node, 1));
  return addIfPresent(sums * input[1], node.optional(4));
}

static Expr matMulIntegerToFloat(Node &node) {
  Expr sums =
      matmul(centered(node[0], node.optional(4)), centered(node[1], node.optional(5)) * node[3]);
  return addIfPresent(sums * node[2], node.optional(6));
}

/// The first `count` fields of each of `rows` rows of bytes, low bits first, as floats.
static Expr unpackFields(Expr bytes, const Dim &rows, int64_t bits, const Dim &count) {
  Expr rest = reshape(bytes, {rows, -1, 1});
  std::vector<Expr> fields;
  for (int64_t shift = bits; shift < CHAR_BIT; shift += bits) {
    fields.push_back(binary(BinaryKind::Rem, rest, 1 << bits));
    rest = rest / (1 << bits);
  }
  fields.push_back(rest);
  return convert(narrow(flattenFrom(concat(fields, 2), 1), 1, 0, count), ElementType::F32);
}

static Expr matMulNBits(Node &node) {
  node.ignore({"accuracy_level"});
  int64_t bits = node.integer("bits", 4), block = node.get<int64_t>("block_size");
  if ((bits != 2 && bits != 4 && bits != 8) || block < 1)
    fail("expected blocks of 2, 4 or 8 bits, but found ", block, " times ", bits);
  if (node.optional(4) || node.flag("weight_prepacked"))
    fail("group indices and prepacked weights are not supported");
  Dim depth = node.get<int64_t>("K"), outputs = node.get<int64_t>("N");
  Dim blocks = ceilDiv(depth, block);

  Expr zeroPoints = node.optional(3);
  if (zeroPoints && !isFloat(zeroPoints.type()))
    zeroPoints = unpackFields(zeroPoints, outputs, bits, blocks);
  zeroPoints =
      zeroPoints ? reshape(zeroPoints, {outputs, blocks, 1}) : node.graph().scalar(1 << (bits - 1));
  Expr fields =
      reshape(unpackFields(node[1], outputs, bits, blocks * block), {outputs, blocks, block});
  Expr rows = flattenFrom((fields - zeroPoints) * reshape(node[2], {outputs, blocks, 1}), 1);
  return addIfPresent(matmul(node[0], swapAxes(narrow(rows, 1, 0, depth), 0, 1)), node.optional(5));
}

void addMicrosoftQuantizedRules(Rules &rules) {
  auto add = [&](const char *name, Rule rule) {
    rules.add(cat("com.microsoft.", name), 1, std::move(rule));
  };
  add("MatMulNBits", matMulNBits);
  add("DynamicQuantizeMatMul", dynamicQuantizeMatMul);
  add("MatMulIntegerToFloat", matMulIntegerToFloat);
  add("QGemm", qGemm);
  add("QLinearConcat", qLinearConcat);
  add("QLinearGlobalAveragePool", qLinearGlobalAveragePool);
  add("QLinearAdd",
      [](Node &node) { return resultAt(node, 6, operandAt(node, 0) + operandAt(node, 3)); });
  add("QLinearMul",
      [](Node &node) { return resultAt(node, 6, operandAt(node, 0) * operandAt(node, 3)); });
  add("QLinearSigmoid", [](Node &node) { return resultAt(node, 3, sigmoid(operandAt(node, 0))); });
  add("QLinearLeakyRelu", [](Node &node) {
    return resultAt(node, 3, leakyRelu(operandAt(node, 0), node.number("alpha", 0.01F)));
  });
}

} // namespace itc::frontend::onnx
