//===- Attention.cpp - ONNX's attention and rotary embedding --------------===//
//
// Attention is spelled out here. `hir-recognize` makes it one op, unless the
// scores are capped or are an output.
//
//===----------------------------------------------------------------------===//

#include "Common.h"

namespace itc::frontend::onnx {

Expr toHeads(Expr x, const Dim &heads) {
  expectRank(x, 3);
  return swapAxes(reshape(x, {x.dim(0), x.dim(1), heads, floorDiv(x.dim(2), heads)}), 1, 2);
}

Expr fromHeads(Expr x) { return flattenFrom(swapAxes(x, 1, 2), 2); }

/// `[batch, heads, length, size]`, from that or from `[batch, length, heads * size]`.
static Expr splitHeads(Node &node, Expr x, std::string_view headCount) {
  node.ignore({headCount});
  if (x.rank() == 4)
    return x;
  if (x.rank() != 3)
    fail("expected a tensor of rank 3 or 4, but found ", bracketed(x.shape()));
  return toHeads(x, node.get<int64_t>(headCount));
}

/// Undoes `splitHeads` of `original`.
static Expr joinHeadsLike(Expr x, Expr original) { return original.rank() == 4 ? x : fromHeads(x); }

Expr shareHeads(Expr x, const Dim &heads) {
  return conform(repeatEach(x, 1, floorDiv(heads, x.dim(1))), hir::withExtent(x.shape(), 1, heads));
}

Expr scoreKeys(Expr query, Expr key, std::optional<float> scale) {
  Expr scores = matmul(query, swapAxes(shareHeads(key, query.dim(1)), 2, 3));
  return scale ? scores * *scale
               : scores / sqrt(convert(query.graph().size(query.dim(3)), scores.type()));
}

static Expr toAdditive(Expr isVisible) { return where(isVisible, 0, -HUGE_VAL); }

static Expr addMasks(Node &node, Expr scores) {
  Expr keys = indicesAlong(scores, 3);
  if (Expr mask = node.optional(3)) {
    if (mask.type() == ElementType::Bool)
      mask = toAdditive(mask);
    // Keys beyond the end of the mask are hidden.
    Dim missing = max(scores.dim(3) - mask.dim(-1), 0);
    scores = scores + pad(withRank(mask, 4), {0, 0, 0, 0}, {0, 0, 0, missing}, PadMode::Constant,
                          node.graph().scalar(-HUGE_VAL));
  }
  // A query's place among the keys. In a cache that the caller keeps, the queries come last.
  Expr places = indicesAlong(scores, 2) + (node.optional(4) ? node[4].dim(2) : 0);
  if (node.optional(6)) {
    Expr lengths = unsqueeze(node[6], {1, 2, 3});
    scores = scores + toAdditive(less(keys, lengths));
    if (!node.optional(4))
      places = places + lengths - scores.dim(2);
  }
  int64_t behind = node.integer("left_window_size", -1),
          ahead = node.integer("right_window_size", -1);
  if (node.flag("is_causal"))
    ahead = 0;
  if (behind >= 0)
    scores = scores + toAdditive(compare(CompareKind::Le, places - keys, Dim(behind)));
  if (ahead >= 0)
    scores = scores + toAdditive(compare(CompareKind::Le, keys - places, Dim(ahead)));
  return scores;
}

static Results attention(Node &node) {
  node.ignore({"softmax_precision"});
  auto withPast = [&](size_t input, size_t past) {
    Expr current = splitHeads(node, node[input], "kv_num_heads");
    return node.optional(past) ? concat({node[past], current}, 2) : current;
  };
  Expr query = splitHeads(node, node[0], "q_num_heads");
  Expr key = withPast(1, 4), value = withPast(2, 5);

  Expr scores = scoreKeys(query, key, node.find<float>("scale"));
  float cap = node.number("softcap", 0);
  Expr capped = cap > 0 ? tanh(scores / cap) * cap : scores;
  Expr masked = addMasks(node, capped);
  // Without a mask, or with only the causal one, each query sees a key.
  bool mayHideRows =
      node.optional(3) || node.optional(6) || node.integer("left_window_size", -1) >= 0;
  Expr weights = mayHideRows ? safeSoftmax(masked, 3) : softmax(masked, 3);
  Expr result = matmul(weights, shareHeads(value, query.dim(1)));

  std::array stages{scores, capped, masked, weights};
  int64_t stage = node.integer("qk_matmul_output_mode", 0);
  if (stage < 0 || stage >= std::ssize(stages))
    fail("expected qk_matmul_output_mode to be 0 to 3, but found ", stage);
  return std::vector{joinHeadsLike(result, node[0]), key, value, stages[stage]};
}

static Expr flexAttention(Node &node) {
  node.ignore({"softmax_precision"});
  auto modify = [&](std::string_view graph, Expr x) {
    if (!node.has(graph))
      return x;
    std::vector<Expr> results = node.call(graph, {x});
    if (results.size() != 1)
      fail("expected ", graph, " to have one output, but found ", results.size());
    return conform(results.front(), x.shape());
  };
  Expr query = expectRank(node[0], 4);
  Expr scores = scoreKeys(query, expectRank(node[1], 4), node.find<float>("scale"));
  return matmul(modify("prob_mod", softmax(modify("score_mod", scores), 3)),
                shareHeads(expectRank(node[2], 4), query.dim(1)));
}

static Expr rotaryEmbedding(Node &node) {
  Expr x = splitHeads(node, node[0], "num_heads");
  int64_t given = node.integer("rotary_embedding_dim", 0);
  Dim width = given == 0 ? x.dim(3) : given;
  Dim half = floorDiv(width, 2);
  auto angles = [&](Expr cache) {
    // A cache is no layer's weight, so its rows are not looked up as an embedding.
    if (Expr positions = node.optional(3))
      cache = gather(cache, {unsqueeze(positions, {-1}), node.graph().iota(1, 0, cache.dim(-1))});
    return unsqueeze(narrow(cache, -1, 0, half), {1});
  };
  Expr cos = angles(node[1]), sin = angles(node[2]);

  // The two members of each pair go on an axis of their own.
  Expr rotated = narrow(x, 3, 0, width);
  int64_t pairAxis = node.flag("interleaved") ? 4 : 3;
  Shape paired = hir::withExtent(x.shape(), 3, half);
  paired.insert(paired.begin() + pairAxis, 2);
  auto member = [&](int64_t index) {
    return take(reshape(rotated, paired), node.graph().size(index), pairAxis);
  };
  Expr first = member(0), second = member(1);
  Expr turned = concat({unsqueeze(first * cos - second * sin, {pairAxis}),
                        unsqueeze(first * sin + second * cos, {pairAxis})},
                       pairAxis);
  return joinHeadsLike(concat({flattenFrom(turned, 3), narrow(x, 3, width, x.dim(3) - width)}, 3),
                       node[0]);
}

void addAttentionRules(Rules &rules) {
  rules.add("Attention", 23, attention);
  rules.add("ai.onnx.preview.FlexAttention", 1, flexAttention);
  rules.add("RotaryEmbedding", 23, rotaryEmbedding);
}

} // namespace itc::frontend::onnx
