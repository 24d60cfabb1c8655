//===- Reordering.cpp - ATen's scatters, sorts and selections -------------===//

#include "itc/Frontend/Reordering.h"

#include "Rules.h"
#include "itc/Dialect/HIR/IR/Evaluate.h"
#include "itc/Frontend/Selection.h"

namespace itc::frontend::torch {

static Expr indexPut(Node &node) {
  Expr x = node.self(), values = node.promoted("values");
  std::vector<Expr> indices = node.optionalTensors("indices");
  bool accumulates = node.flag("accumulate");
  // One value under one mask needs no list of positions.
  if (!indices.empty() && product(values.shape()) == 1 && isMask(indices.back()) &&
      llvm::none_of(llvm::drop_end(indices), [](Expr index) { return static_cast<bool>(index); })) {
    Expr mask = convert(indices.back(), ElementType::Bool), value = reshape(values, {});
    int64_t after = x.rank() - (std::ssize(indices) - 1) - mask.rank();
    return where(unsqueeze(mask, hir::axisRange(mask.rank(), mask.rank() + after)),
                 accumulates ? x + value : value, x);
  }
  std::vector<Expr> coordinates = coordinatesOf(x, indices);
  if (int64_t extra = values.rank() - coordinates.front().rank(); extra > 0)
    values = squeeze(values, hir::axisRange(0, extra));
  return scatter(x, coordinates, values,
                 accumulates ? std::optional(ReduceKind::Sum) : std::nullopt);
}

/// Writes `updates` to the entries of `self` that `index` lists.
static Expr scatterEntries(Node &node, Expr updates, std::optional<ReduceKind> kind = {}) {
  std::vector<Expr> indices(node.self().axis(node.integer("dim")));
  indices.push_back(flattenFrom(node["index"], 0));
  return scatter(node.self(), coordinatesOf(node.self(), indices), updates, kind);
}

/// `reduction` is empty where updates replace elements.
static Expr scatterElements(Node &node, const std::string &reduction) {
  using enum ReduceKind;
  static const std::map<std::string, std::optional<ReduceKind>> kinds{
      {"", {}},       {"add", Sum},       {"sum", Sum},  {"mean", Sum},
      {"prod", Prod}, {"multiply", Prod}, {"amin", Min}, {"amax", Max}};
  if (!kinds.contains(reduction))
    fail("the reduction '", reduction, "' is not supported");
  std::optional<ReduceKind> kind = kinds.at(reduction);
  Expr indices = node["index"], updates = node.promoted(node.has("src") ? "src" : "value");
  for (int64_t axis : hir::axisRange(0, updates.rank()))
    updates = narrow(updates, axis, 0, indices.dim(axis));

  GraphBuilder &graph = node.graph();
  int64_t axis = node.integer("dim");
  auto combine = [&](Expr base, Expr added) {
    if (kind && !node.flag("include_self", true))
      base = scatterAlongAxis(base, indices, graph.constant(hir::identityOf(*kind, base.type())),
                              axis);
    return scatterAlongAxis(base, indices, added, axis, kind);
  };
  Expr result = combine(node.self(), updates);
  if (reduction != "mean")
    return result;
  Expr one = graph.scalar(1, result.type()),
       counts = combine(broadcastTo(one, result.shape()), one);
  return isFloat(result.type()) ? result / counts : floorDivide(result, counts);
}

static Expr maskedScatter(Node &node) {
  Expr x = flattenFrom(node.self(), 0);
  Expr positions = flatNonZero(broadcastTo(node["mask"], node.self().shape()));
  Expr values = gather(flattenFrom(node["source"], 0), {indicesAlong(positions, 0)});
  return reshape(scatter(x, {positions}, values), node.self().shape());
}

static Expr maskedSelect(Node &node) {
  Shape shape = broadcastShapes(node.graph(), node.self().shape(), node["mask"].shape());
  return gather(flattenFrom(broadcastTo(node.self(), shape), 0),
                {flatNonZero(broadcastTo(node["mask"], shape))});
}

/// The sum, the mean or the maximum of each run of rows that `offsets` marks the start of.
static Expr embeddingBag(Node &node) {
  node.ignore({"scale_grad_by_freq", "sparse"});
  GraphBuilder &graph = node.graph();
  Expr indices = node["indices"], offsets = convert(node["offsets"], ElementType::I64);
  Expr rows = take(node["weight"], indices, 0);
  if (node.has("per_sample_weights"))
    rows = rows * unsqueeze(node["per_sample_weights"], {1});
  // Rows that belong to no bag go to a spare one at the end.
  Dim bags = offsets.dim(0) - (node.flag("include_last_offset") ? 1 : 0);
  Expr marks = scatter(broadcastTo(graph.size(0), {indices.dim(0) + 1}), {offsets}, graph.size(1),
                       ReduceKind::Sum);
  Expr bag = narrow(scan(ReduceKind::Sum, marks, 0), 0, 0, indices.dim(0)) - 1;
  if (Dim padding = node.size("padding_idx", -1); padding != -1)
    bag = where(equal(indices, padding), bags, bag);
  auto collect = [&](Expr values, ReduceKind kind) {
    Expr start = graph.constant(hir::identityOf(kind, values.type()));
    start = broadcastTo(start, {bags + 1, values.dim(1)});
    return narrow(scatter(start, coordinatesOf(start, {bag}), values, kind), 0, 0, bags);
  };
  enum Mode : uint8_t { Sum, Mean, Max };
  int64_t mode = node.integer("mode", Sum);
  if (mode == Sum)
    return collect(rows, ReduceKind::Sum);
  Expr counts = collect(broadcastTo(graph.scalar(1), {rows.dim(0), 1}), ReduceKind::Sum);
  return where(equal(counts, 0), 0,
               mode == Mean ? collect(rows, ReduceKind::Sum) / counts
                            : collect(rows, ReduceKind::Max));
}

static Expr sortedOrder(Node &node) {
  // Every sort is stable.
  node.ignore({"stable"});
  return argSort(node.self(), node.integer("dim", -1), node.flag("descending"));
}

void addReorderingRules(Rules &rules) {
  rules.add("index_put _unsafe_index_put", indexPut);
  rules.add("index_copy", [](Node &node) { return scatterEntries(node, node["source"]); });
  rules.add("index_fill", [](Node &node) { return scatterEntries(node, node.promoted("value")); });
  rules.add("index_add", [](Node &node) {
    return scatterEntries(node, node["source"] * node.number("alpha", 1), ReduceKind::Sum);
  });
  rules.add("scatter scatter_reduce",
            [](Node &node) { return scatterElements(node, node.text("reduce", "")); });
  rules.add("scatter_add", [](Node &node) { return scatterElements(node, "sum"); });
  rules.add("masked_scatter", maskedScatter);
  rules.add("embedding_bag _embedding_bag _embedding_bag_forward_only", embeddingBag);

  rules.add("argsort", sortedOrder);
  rules.add("sort", [](Node &node) {
    Expr order = sortedOrder(node);
    return std::vector{takeAlongAxis(node.self(), order, node.integer("dim", -1)), order};
  });
  rules.add("topk", [](Node &node) {
    node.ignore({"sorted"});
    auto [values, indices] =
        topK(node.self(), node.size("k"), node.integer("dim", -1), node.flag("largest", true));
    return std::vector{values, indices};
  });

  rules.add("masked_select", maskedSelect);
  rules.add("nonzero argwhere", [](Node &node) { return nonZero(node.self()); });
  rules.add("nonzero_numpy where.default", [](Node &node) {
    return positionsOf(node.has("condition") ? node["condition"] : node.self());
  });
}

} // namespace itc::frontend::torch
