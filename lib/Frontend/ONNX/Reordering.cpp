//===- Reordering.cpp - ONNX's scatters and sorts -------------------------===//

#include "itc/Frontend/Reordering.h"

#include "Common.h"

namespace itc::frontend::onnx {

static std::optional<ReduceKind> readReduction(Node &node) {
  return node.choice<std::optional<ReduceKind>>("reduction", {{"none", std::nullopt},
                                                              {"add", ReduceKind::Sum},
                                                              {"mul", ReduceKind::Prod},
                                                              {"min", ReduceKind::Min},
                                                              {"max", ReduceKind::Max}});
}

static Expr scatterElements(Node &node) {
  return scatterAlongAxis(node[0], node[1], node[2], node.integer("axis", 0), readReduction(node));
}

static Expr scatterND(Node &node) {
  return scatter(node[0], unpackCoordinates(node[0], node[1], /*batchRank=*/0), node[2],
                 readReduction(node));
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
  Expr zeros = broadcastTo(node.graph().scalar(0, x.type()), {product(shape)});
  Expr result = reshape(scatter(zeros, {node[1]}, x), shape);
  if (!node.optional(2))
    return result;

  // As in ONNX's reference, the indices are those of the shape that was inferred.
  Shape extra = node[2].asSizes();
  if (extra.size() != shape.size())
    fail("expected an output_shape of rank ", shape.size(), ", but found ", bracketed(extra));
  for (auto [wanted, inferred] : llvm::zip_equal(extra, shape))
    wanted = wanted - inferred;
  return pad(result, Shape(shape.size(), 0), extra);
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
