//===- Slices.cpp - ATen's views of part of a tensor ----------------------===//

#include "Rules.h"
#include "itc/Frontend/Selection.h"

namespace itc::frontend::torch {

/// `base` with `elements` along `axis`, every `step` entries from `start` on.
static Expr overwrite(Expr base, int64_t axis, const Dim &start, int64_t step, Expr elements) {
  const Dim &length = elements.dim(axis);
  if (length == 0)
    return base;
  if (step == 1)
    return concat({narrow(base, axis, 0, start), elements,
                   narrow(base, axis, start + length, base.dim(axis) - start - length)},
                  axis);
  Expr offset = base.graph().iota(1, 0, base.dim(axis)) - start;
  Expr nearest = clamp(offset / Dim(step), 0, length - 1);
  Shape along = hir::shapeAlong(base.rank(), base.axis(axis), base.dim(axis));
  return where(reshape(equal(nearest * Dim(step), offset), along), take(elements, nearest, axis),
               base);
}

static View rangeView(int64_t axis, const Dim &start, const Dim &length) {
  return {[=](Expr base) { return narrow(base, axis, start, length); },
          [=](Expr base, Expr elements) { return overwrite(base, axis, start, 1, elements); }};
}

static View entryView(int64_t axis, const Dim &index) {
  return {[=](Expr base) { return squeeze(narrow(base, axis, index, 1), {axis}); },
          [=](Expr base, Expr elements) {
            return overwrite(base, axis, index, 1, unsqueeze(elements, {axis}));
          }};
}

/// A position that may count from the end, as counted from the start.
static Dim positionOf(Node &node, Node::Name name, int64_t axis) {
  Dim position = node.size(name);
  return position + node.self().dim(axis) * min(max(0 - position, 0), 1);
}

/// A bound of a slice, which may be computed from data.
static Dim boundOf(Node &node, Node::Name name, int64_t axis, const Dim &fallback) {
  if (!node.has(name) || hir::getDims(node[name].value()))
    return node.size(name, fallback);
  Expr bound = node[name];
  Dim extent = node.self().dim(axis);
  return runtimeSize(clamp(where(less(bound, 0), bound + extent, bound), 0, extent), extent);
}

View sliceView(Node &node) {
  int64_t axis = node.integer("dim", 0), step = node.integer("step", 1);
  if (step < 1)
    fail("expected a positive step, but found ", step);
  constexpr int64_t unbounded = std::numeric_limits<int64_t>::max();
  Dim start = boundOf(node, "start", axis, 0), end = boundOf(node, "end", axis, unbounded);
  if (start == 0 && step == 1 && (end == unbounded || end == node.self().dim(axis)))
    return {[](Expr base) { return base; }, [](Expr, Expr elements) { return elements; }};
  return {[=](Expr base) { return slice(base, axis, start, end, step); },
          [=](Expr base, Expr elements) {
            return overwrite(base, axis, slice(base, axis, 0, start, 1).dim(axis), step, elements);
          }};
}

View selectView(Node &node) {
  int64_t axis = node.self().axis(node.integer("dim"));
  Expr index = node["index"];
  if (hir::getDims(index.value()))
    return entryView(axis, positionOf(node, "index", axis));
  return {[=](Expr base) { return take(base, index, axis); },
          [=](Expr base, Expr elements) {
            Expr position = where(less(index, 0), index + base.dim(axis), index);
            return where(equal(indicesAlong(base, axis), position), unsqueeze(elements, {axis}),
                         base);
          }};
}

/// Cuts `self` into consecutive parts. `lengthOf` gives that of each but the last.
static Results cut(Node &node, llvm::function_ref<Dim(int64_t part, const Dim &extent)> lengthOf) {
  int64_t axis = node.integer("dim", 0);
  Dim extent = node.self().dim(axis), start;
  std::vector<Variable> parts;
  for (int64_t part : hir::axisRange(0, node.resultCount())) {
    Dim length = lengthOf(part, extent);
    if (part + 1 == node.resultCount()) {
      // The number of parts was fixed at export.
      node.graph().requireAtMost(extent - start, length,
                                 "the last part has {0} entries, but can have at most {1}");
      length = extent - start;
    }
    parts.emplace_back(node.variable("self"), rangeView(axis, start, length));
    start = start + length;
  }
  return parts;
}

static Results split(Node &node) {
  Shape lengths = node.sizes(node.has("split_sizes") ? "split_sizes" : "split_size");
  if (lengths.size() != 1 && std::ssize(lengths) != node.resultCount())
    fail("expected ", node.resultCount(), " lengths, but found ", bracketed(lengths));
  return cut(node, [&](int64_t part, const Dim &) { return lengths[part % lengths.size()]; });
}

static Results splitEvenly(Node &node) {
  Dim parts = node.size("sections");
  return cut(node, [&](int64_t part, const Dim &extent) { return ceilDiv(extent - part, parts); });
}

static Results splitAtIndices(Node &node) {
  Shape bounds = node.sizes("indices");
  int64_t axis = node.integer("dim", 0);
  bounds.insert(bounds.begin(), 0);
  bounds.push_back(node.self().dim(axis));
  auto clamped = [&](const Dim &bound) { return slice(node.self(), axis, 0, bound, 1).dim(axis); };
  std::vector<Variable> parts;
  for (auto [start, end] : llvm::zip(bounds, llvm::drop_begin(bounds)))
    parts.emplace_back(node.variable("self"),
                       rangeView(axis, clamped(start), max(clamped(end) - clamped(start), 0)));
  return parts;
}

static Results unbind(Node &node) {
  int64_t axis = node.self().axis(node.integer("dim", 0));
  node.graph().unify(node.self().dim(axis), node.resultCount());
  std::vector<Variable> entries;
  for (int64_t index : hir::axisRange(0, node.resultCount()))
    entries.emplace_back(node.variable("self"), entryView(axis, index));
  return entries;
}

void addSliceRules(Rules &rules) {
  rules.add("slice.Tensor",
            [](Node &node) { return Variable(node.variable("self"), sliceView(node)); });
  rules.add("select.int",
            [](Node &node) { return Variable(node.variable("self"), selectView(node)); });
  rules.add("narrow", [](Node &node) {
    int64_t axis = node.integer("dim");
    return Variable(node.variable("self"),
                    rangeView(axis, positionOf(node, "start", axis), node.size("length")));
  });
  rules.add("split split_with_sizes unsafe_split unsafe_split_with_sizes", split);
  rules.add("chunk unsafe_chunk", [](Node &node) {
    return cut(node,
               [&](int64_t, const Dim &extent) { return ceilDiv(extent, node.size("chunks")); });
  });
  rules.add("tensor_split.sections", splitEvenly);
  rules.add("tensor_split.indices", splitAtIndices);
  rules.add("unbind.int", unbind);
}

} // namespace itc::frontend::torch
