//===- Views.cpp - ATen's operators whose results share memory ------------===//

#include "Rules.h"

namespace itc::frontend::torch {

/// The extents and the strides of a tensor, once axes that follow on in memory are merged.
static std::vector<std::pair<uint64_t, uint64_t>> runsOf(const TensorRecord &record) {
  std::vector<std::pair<uint64_t, uint64_t>> runs;
  for (auto [size, stride] : llvm::zip(record.sizes, record.strides)) {
    uint64_t extent = size.example, step = stride.example;
    if (extent == 1)
      continue;
    if (!runs.empty() && runs.back().second == extent * step)
      runs.back() = {runs.back().first * extent, step};
    else
      runs.emplace_back(extent, step);
  }
  return runs;
}

/// For operators that copy only where they must, which the recorded strides tell.
static Variable viewOrCopy(Node &node, const View &view) {
  const TensorRecord &input = node.recordOf("self"), &result = node.resultRecord();
  if (input.scalarType == result.scalarType && runsOf(input) == runsOf(result))
    return {node.variable("self"), view};
  return view.read(node.self());
}

static View reshapeView(const Shape &shape) {
  return {[shape](Expr base) { return reshape(base, shape); },
          [](Expr base, Expr elements) { return reshape(elements, base.shape()); }};
}

static View transposeView(const Extents &order) {
  return {[order](Expr base) { return transpose(base, order); },
          [order](Expr base, Expr elements) {
            Extents inverse(order.size());
            for (auto [position, axis] : llvm::enumerate(order))
              inverse[base.axis(axis)] = static_cast<int64_t>(position);
            return transpose(elements, inverse);
          }};
}

/// `shape` with its axes from `first` to `last`, both included, replaced.
static Shape replacing(Shape shape, int64_t first, int64_t last, const Shape &extents) {
  shape.insert(shape.erase(shape.begin() + first, shape.begin() + last + 1), extents.begin(),
               extents.end());
  return shape;
}

static Shape flattenedShape(Node &node) {
  Expr x = withRank(node.self(), std::max<int64_t>(node.self().rank(), 1));
  int64_t first = x.axis(node.integer("start_dim", 0)), last = x.axis(node.integer("end_dim", -1));
  if (first > last)
    fail("expected start_dim to come before end_dim");
  return replacing(x.shape(), first, last,
                   {product(std::span(x.shape()).subspan(first, last - first + 1))});
}

static Shape squeezedShape(Node &node) {
  Expr x = node.self();
  Extents axes = node.has("dim")
                     ? normalizeAxes(node.integers("dim"), std::max<int64_t>(x.rank(), 1))
                     : hir::axisRange(0, x.rank());
  Shape shape;
  for (auto [axis, extent] : llvm::enumerate(x.shape()))
    if (extent != 1 || !llvm::is_contained(axes, static_cast<int64_t>(axis)))
      shape.push_back(extent);
  return shape;
}

static Extents swapped(Expr x, int64_t first, int64_t second) {
  Extents order = hir::axisRange(0, x.rank());
  if (x.rank() > 1)
    std::swap(order[x.axis(first)], order[x.axis(second)]);
  return order;
}

static Extents movedOrder(Node &node) {
  Expr x = node.self();
  Extents sources = node.integers("source");
  Extents targets = node.perAxis("destination", std::ssize(sources));
  Extents order(x.rank(), -1), moved = normalizeAxes(sources, x.rank());
  for (auto [source, target] : llvm::zip_equal(sources, targets))
    order[x.axis(target)] = x.axis(source);
  for (int64_t axis : hir::axisRange(0, x.rank()))
    if (!llvm::is_contained(moved, axis))
      *llvm::find(order, -1) = axis;
  return order;
}

static Variable expand(Node &node, Shape shape) {
  Expr aligned = withRank(node.self(), std::ssize(shape));
  for (auto [extent, own] : llvm::zip_equal(shape, aligned.shape()))
    if (extent == -1)
      extent = own;
  if (shape == aligned.shape())
    return {node.variable("self"), reshapeView(shape)};
  return {node.variable("self"), {[shape](Expr base) { return broadcastTo(base, shape); }, {}}};
}

static Variable convertIfNeeded(Node &node) {
  node.ignore({"other"});
  // The recorded type is applied to every result.
  return node.flag("copy") ? node.self() : viewOrCopy(node, reshapeView(node.self().shape()));
}

void addViewRules(Rules &rules) {
  auto reshaping = [&](llvm::StringRef names, Shape (*shapeOf)(Node &)) {
    rules.add(names,
              [shapeOf](Node &node) { return viewOrCopy(node, reshapeView(shapeOf(node))); });
  };
  reshaping("view.default _unsafe_view", [](Node &node) { return node.sizes("size"); });
  reshaping("reshape", [](Node &node) { return node.sizes("shape"); });
  reshaping("view_as reshape_as", [](Node &node) { return node["other"].shape(); });
  reshaping("alias contiguous detach resolve_conj resolve_neg",
            [](Node &node) { return node.self().shape(); });
  reshaping("flatten.using_ints ravel", flattenedShape);
  reshaping("unflatten.int", [](Node &node) {
    int64_t axis = node.self().axis(node.integer("dim"));
    return replacing(node.self().shape(), axis, axis, node.sizes("sizes"));
  });
  reshaping("squeeze", squeezedShape);
  reshaping("unsqueeze",
            [](Node &node) { return unsqueeze(node.self(), {node.integer("dim")}).shape(); });

  auto transposing = [&](llvm::StringRef names, Extents (*orderOf)(Node &)) {
    rules.add(names, [orderOf](Node &node) {
      return Variable(node.variable("self"), transposeView(orderOf(node)));
    });
  };
  transposing("permute", [](Node &node) { return node.perAxis("dims", node.self().rank()); });
  transposing("transpose.int swapdims", [](Node &node) {
    return swapped(node.self(), node.integer("dim0"), node.integer("dim1"));
  });
  transposing("swapaxes", [](Node &node) {
    return swapped(node.self(), node.integer("axis0"), node.integer("axis1"));
  });
  transposing("t mT", [](Node &node) { return swapped(node.self(), -2, -1); });
  transposing("numpy_T", [](Node &node) {
    Extents order = hir::axisRange(0, node.self().rank());
    std::ranges::reverse(order);
    return order;
  });
  transposing("movedim moveaxis", movedOrder);

  rules.add("expand broadcast_to", [](Node &node) {
    node.ignore({"implicit"});
    return expand(node, node.sizes("size"));
  });
  rules.add("expand_as", [](Node &node) { return expand(node, node["other"].shape()); });
  rules.add("to type_as", convertIfNeeded);
}

} // namespace itc::frontend::torch
