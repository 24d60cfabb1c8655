//===- Microsoft.cpp - The fused operators of ONNX Runtime's optimizer ----===//
//
// Each is spelled out, and ITC's own passes fuse it again.
//
//===----------------------------------------------------------------------===//

#include "Common.h"

namespace itc::frontend::onnx {

//===----------------------------------------------------------------------===//
// Attention
//===----------------------------------------------------------------------===//

/// Which keys count, in a shape that broadcasts against `scores`.
static Expr visibleKeys(Expr mask, Expr scores) {
  if (mask.rank() == 2 || mask.rank() == 3)
    return greater(unsqueeze(mask, mask.rank() == 2 ? Extents{1, 2} : Extents{1}), 0);
  const Dim &batch = scores.dim(0);
  if (mask.rank() != 1)
    fail("a mask of shape ", bracketed(mask.shape()), " is not supported");

  // A vector holds where each sequence ends, and then perhaps where each starts.
  bool hasStarts = mask.dim(0) == 2 * batch;
  mask = convert(conform(mask, {hasStarts ? 2 * batch : batch}), ElementType::I64);
  auto precedes = [&](const Dim &first) {
    return less(indicesAlong(scores, 3), unsqueeze(narrow(mask, 0, first, batch), {1, 2, 3}));
  };
  return hasStarts ? precedes(0) & unary(UnaryKind::Not, precedes(batch)) : precedes(0);
}

/// The operands have an axis of heads. `past` of the keys are from earlier calls.
static Expr attend(Node &node, Expr query, Expr key, Expr value, Expr mask, Expr bias,
                   const Dim &past) {
  float scale = node.number("scale", 0), hidden = node.number("mask_filter_value", -10000);
  Expr scores = scoreKeys(query, key, scale == 0 ? std::nullopt : std::optional(scale));
  if (mask)
    bias = addIfPresent(where(visibleKeys(mask, scores), 0, hidden), bias);
  if (node.flag("unidirectional")) {
    Expr isLater = greater(indicesAlong(scores, 3), indicesAlong(scores, 2) + past);
    bias = addIfPresent(where(isLater, -HUGE_VAL, 0), bias);
  }
  return fromHeads(matmul(softmax(addIfPresent(scores, bias), 3), value));
}

/// Projects `x` to queries, keys and values. Input 2 is their bias.
static Results selfAttention(Node &node, Expr x, Expr weights, Expr mask, Expr past,
                             Expr scoreBias) {
  node.ignore({"rotary_embedding_dim"});
  if (node.flag("do_rotary") || node.flag("past_present_share_buffer"))
    fail("do_rotary and past_present_share_buffer are not supported");
  Shape widths(3, floorDiv(expectRank(weights, 2).dim(1), 3));
  if (std::optional<Extents> given = node.find<Extents>("qkv_hidden_sizes"))
    widths = toShape(*given);
  if (widths.size() != 3)
    fail("expected three qkv_hidden_sizes, but found ", bracketed(widths));

  // Three layers can have a precision each.
  std::vector<Expr> parts;
  Dim start;
  for (const Dim &width : widths) {
    Expr part = matmul(x, narrow(weights, 1, start, width));
    if (Expr bias = node.optional(2))
      part = part + narrow(bias, 0, start, width);
    parts.push_back(toHeads(part, node.get<int64_t>("num_heads")));
    start = start + width;
  }
  if (past)
    for (int64_t index : {0, 1})
      parts[1 + index] = concat({take(past, node.graph().size(index), 0), parts[1 + index]}, 2);
  Expr result = attend(node, parts[0], parts[1], parts[2], mask, scoreBias, past ? past.dim(3) : 0);
  if (node.outputCount() == 1)
    return result;
  return std::vector{result, concat({unsqueeze(parts[1], {0}), unsqueeze(parts[2], {0})}, 0)};
}

static Results projectedAttention(Node &node) {
  return selfAttention(node, node[0], node[1], node.optional(3), node.optional(4),
                       node.optional(5));
}

static Results quantizedAttention(Node &node) {
  return selfAttention(node, centered(node[0], node.optional(6)) * node[3],
                       centered(node[1], node.optional(7)) * node[4], node.optional(5),
                       node.optional(8), {});
}

static Results multiHeadAttention(Node &node) {
  if (!node.optional(1) || !node.optional(2) || node.optional(8) || node.optional(9))
    fail("packed operands and a cache in a shared buffer are not supported");
  Dim heads = node.get<int64_t>("num_heads"), start;
  std::vector<Expr> parts;
  for (size_t index : {0, 1, 2}) {
    // Keys and values that have an axis of heads have their bias already.
    Expr part = node[index];
    if (part.rank() != 4) {
      if (Expr bias = node.optional(3))
        part = part + narrow(bias, 0, start, part.dim(-1));
      part = toHeads(part, heads);
    }
    start = start + heads * part.dim(3);
    Expr past = index > 0 ? node.optional(5 + index) : Expr();
    parts.push_back(past ? concat({past, part}, 2) : part);
  }
  return std::vector{attend(node, parts[0], parts[1], parts[2], node.optional(4), node.optional(5),
                            node.optional(6) ? node[6].dim(2) : 0),
                     parts[1], parts[2]};
}

//===----------------------------------------------------------------------===//
// Norms and products
//===----------------------------------------------------------------------===//

static Expr scaledNorm(Node &node, Expr x, bool isCentered, Expr scale, Expr shift) {
  return addIfPresent(normalize(x, -1, node.number("epsilon", 1e-12F), isCentered) * scale, shift);
}

/// Outputs 1 and 2 are statistics for training.
static Results skipNorm(Node &node, bool isCentered) {
  Expr total = addIfPresent(node[0], node.optional(isCentered ? 4 : 3)) + node[1];
  return std::vector{
      scaledNorm(node, total, isCentered, node[2], isCentered ? node.optional(3) : Expr()), Expr(),
      Expr(), total};
}

/// `weight` gives the floats of inputs 2 to 6: three tables, a scale and a shift.
static Results embed(Node &node, Expr positions, llvm::function_ref<Expr(size_t)> weight) {
  node.ignore({"mask_index_type"});
  Expr ids = expectRank(node[0], 2);
  Expr total = take(weight(2), ids, 0);
  total = total + take(weight(3), positions ? positions : indicesAlong(ids, 1), 0);
  if (node.optional(1))
    total = total + take(weight(4), node[1], 0);
  Expr lengths = broadcastTo(node.graph().scalar(0, ElementType::I32), {ids.dim(0)});
  if (Expr mask = node.optional(7))
    lengths = squeeze(sum(convert(equal(mask, 1), ElementType::I32), {1}), {1});
  return std::vector{scaledNorm(node, total, /*isCentered=*/true, weight(5), weight(6)), lengths,
                     total};
}

static Results embedLayerNorm(Node &node) {
  return embed(node, node.optional(8), [&](size_t input) { return node[input]; });
}

/// The five scales follow the mask, and the five zero points follow those.
static Results quantizedEmbedLayerNorm(Node &node) {
  return embed(node, {}, [&](size_t input) {
    return centered(node[input], node[input + 11]) * node[input + 6];
  });
}

static Expr fusedMatMul(Node &node) {
  if (node.flag("transBatchA") || node.flag("transBatchB"))
    fail("transposed batch axes are not supported");
  auto operand = [&](Expr x, std::string_view transposes) {
    return node.flag(transposes) && x.rank() > 1 ? swapAxes(x, -1, -2) : x;
  };
  Expr lhs = operand(node[0], "transA"), rhs = operand(node[1], "transB");
  return matmul(lhs, rhs) * node.number("alpha", 1);
}

void addMicrosoftRules(Rules &rules) {
  auto add = [&](const char *name, Rule rule) {
    rules.add(cat("com.microsoft.", name), 1, std::move(rule));
  };
  add("Attention", projectedAttention);
  add("QAttention", quantizedAttention);
  add("MultiHeadAttention", multiHeadAttention);
  add("SkipLayerNormalization", [](Node &node) { return skipNorm(node, /*isCentered=*/true); });
  add("SkipSimplifiedLayerNormalization",
      [](Node &node) { return skipNorm(node, /*isCentered=*/false); });
  add("EmbedLayerNormalization", embedLayerNorm);
  add("QEmbedLayerNormalization", quantizedEmbedLayerNorm);
  add("FusedMatMul", fusedMatMul);
  add("Gelu", [](Node &node) { return unary(UnaryKind::Gelu, node[0]); });
  add("BiasGelu", [](Node &node) { return unary(UnaryKind::Gelu, node[0] + node[1]); });
  add("FastGelu", [](Node &node) { return tanhGelu(addIfPresent(node[0], node.optional(1))); });
  add("QuickGelu",
      [](Node &node) { return node[0] * sigmoid(node[0] * node.number("alpha", 1.702F)); });
}

} // namespace itc::frontend::onnx
