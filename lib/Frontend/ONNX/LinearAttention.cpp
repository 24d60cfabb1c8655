//===- LinearAttention.cpp - ONNX's attention through a recurrent state ---===//

#include "Common.h"
#include "itc/Frontend/ControlFlow.h"

namespace itc::frontend::onnx {

static Results linearAttention(Node &node) {
  node.ignore({"chunk_size"});
  auto [decays, corrects] =
      node.choice<std::pair<bool, bool>>("update_rule", {{"gated_delta", {true, true}},
                                                         {"gated", {true, false}},
                                                         {"delta", {false, true}},
                                                         {"linear", {false, false}}});
  GraphBuilder &graph = node.graph();
  Dim queryHeads = node.get<int64_t>("q_num_heads"), heads = node.get<int64_t>("kv_num_heads");
  Dim batch = node[0].dim(0), steps = node[0].dim(1);
  // Gives `[steps, batch, heads, size]`.
  auto byStep = [&](Expr x, const Dim &count) {
    return transpose(toHeads(conform(x, {batch, steps, x.dim(2)}), count), {2, 0, 1, 3});
  };
  Expr queries = byStep(node[0], queryHeads);
  Expr keys = conform(byStep(node[1], heads), {steps, batch, heads, queries.dim(3)});
  // Each value may have a state of its own, and then shares its query and its key.
  if (int64_t valueHeads = node.integer("v_num_heads", 0); valueHeads != 0) {
    auto share = [&](Expr x) { return swapAxes(shareHeads(swapAxes(x, 1, 2), valueHeads), 1, 2); };
    queries = share(conform(queries, keys.shape()));
    keys = share(keys);
    queryHeads = heads = valueHeads;
  }
  Expr values = byStep(node[2], heads);
  Exprs sequences{queries, keys, values};
  if (decays)
    sequences.push_back(exp(byStep(node[4], heads)));
  if (corrects)
    sequences.push_back(byStep(node[5], node[5].dim(2)));

  Shape shape{batch, heads, keys.dim(3), values.dim(3)};
  Expr past = node.optional(3) ? conform(node[3], shape) : broadcastTo(graph.scalar(0), shape);
  bool keepsStates = node.outputCount() > 2;
  auto step = [&](const Exprs &current) {
    Expr state = current[0], query = current[1], key = unsqueeze(current[2], {3});
    Expr value = unsqueeze(current[3], {2});
    if (decays)
      state = state * unsqueeze(current[4], {3});
    if (corrects)
      value = unsqueeze(current.back(), {3}) * (value - sum(state * key, {2}));
    state = conform(state + key * value, shape);
    Expr groups = reshape(query, {batch, heads, floorDiv(queryHeads, heads), keys.dim(3)});
    Exprs next{state, flattenFrom(matmul(groups, state), 1)};
    if (keepsStates)
      next.push_back(state);
    return next;
  };
  Exprs results = loop(graph, {.carried = {past}, .sequences = sequences}, step);

  Expr outputs = swapAxes(results[1], 0, 1);
  float scale = node.number("scale", 0);
  return Exprs{scale != 0 ? outputs * scale
                          : outputs / sqrt(convert(graph.size(keys.dim(3)), ElementType::F32)),
               results[0], keepsStates ? swapAxes(results[2], 0, 1) : Expr()};
}

void addLinearAttentionRules(Rules &rules) { rules.add("LinearAttention", 27, linearAttention); }

} // namespace itc::frontend::onnx
