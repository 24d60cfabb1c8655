//===- Reordering.cpp - ONNX's scatters and sorts -------------------------===//

#include "itc/Frontend/Reordering.h"

#include "Common.h"

namespace itc::frontend::onnx {

/// Scatters by the node's reduction. `place` puts updates into a tensor of the data's shape.
static Expr scatterWith(Node &node,
                        llvm::function_ref<Expr(Expr, Expr, std::optional<ReduceKind>)> place) {
  Expr data = node[0], updates = node[2];
  auto kind = node.choice<std::optional<ReduceKind>>("reduction", {{"none", std::nullopt},
                                                                   {"add", ReduceKind::Sum},
                                                                   {"mean", ReduceKind::Sum},
                                                                   {"mul", ReduceKind::Prod},
                                                                   {"min", ReduceKind::Min},
                                                                   {"max", ReduceKind::Max}});
  if (node.text("reduction", "") != "mean")
    return place(data, updates, kind);
  // Sums of narrow integers must not wrap around.
  ElementType type = isFloat(data.type()) ? data.type() : ElementType::I64;
  auto onesLike = [&](Expr x) { return broadcastTo(node.graph().scalar(1, type), x.shape()); };
  Expr sums = place(convert(data, type), convert(updates, type), kind);
  Expr counts = place(onesLike(data), onesLike(updates), kind);
  return convert((isFloat(type) ? sums : sums - floorMod(sums, counts)) / counts, data.type());
}

static Expr scatterElements(Node &node) {
  return scatterWith(node, [&](Expr x, Expr updates, std::optional<ReduceKind> kind) {
    return scatterAlongAxis(x, node[1], updates, node.integer("axis", 0), kind);
  });
}

static Expr scatterND(Node &node) {
  return scatterWith(node, [&](Expr x, Expr updates, std::optional<ReduceKind> kind) {
    return scatter(x, unpackCoordinates(x, node[1], /*batchRank=*/0), updates, kind);
  });
}

static Expr maxUnpool(Node &node) {
  Expr x = node[0];
  Window window = readWindow(node, node.get<Extents>("kernel_shape"));
  if (x.rank() != 2 + std::ssize(window.size) || window.strides.size() != window.size.size())
    fail("expected a window over the spatial axes of ", bracketed(x.shape()));
  Shape shape = x.dimsBefore(2);
  for (int64_t axis : hir::axisRange(0, x.rank() - 2))
    shape.push_back((x.dim(2 + axis) - 1) * window.strides[axis] + window.size[axis] -
                    window.low[axis] - window.high[axis]);
  if (node.optional(2)) {
    Shape given = node[2].asSizes();
    if (given.size() != shape.size())
      fail("expected an output_shape of rank ", shape.size(), ", but found ", bracketed(given));
    shape = given;
  }
  Expr zeros = broadcastTo(node.graph().scalar(0, x.type()), {product(shape)});
  return reshape(scatter(zeros, {node[1]}, x), shape);
}

static Results topKRule(Node &node, const Dim &count) {
  node.ignore({"sorted"});
  auto [values, indices] =
      topK(node[0], count, node.integer("axis", -1), node.flag("largest", true));
  return std::vector{values, indices};
}

void addReorderingRules(Rules &rules) {
  rules.add("Scatter", 9, scatterElements);
  rules.add("ScatterElements", 11, scatterElements);
  rules.add("ScatterND", 11, scatterND);
  rules.add("MaxUnpool", 9, maxUnpool);
  rules.add("TopK", 1, [](Node &node) { return topKRule(node, node.get<int64_t>("k")); });
  rules.add("TopK", 10, [](Node &node) { return topKRule(node, node[1].asSize()); });
}

} // namespace itc::frontend::onnx
