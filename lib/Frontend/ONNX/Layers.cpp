//===- Layers.cpp - ONNX's matrix products, convolutions and pools --------===//

#include "Rules.h"

namespace itc::frontend::onnx {

static Expr gemm(Node &node) {
  auto matrix = [&](size_t input, std::string_view transposes) {
    if (node[input].rank() != 2)
      fail("expected input ", input, " to be a matrix, but found ", bracketed(node[input].shape()));
    return node.flag(transposes) ? swapAxes(node[input], 0, 1) : node[input];
  };
  Expr lhs = matrix(0, "transA"), rhs = matrix(1, "transB");
  Expr result = matmul(lhs, rhs) * node.number("alpha", 1);
  float beta = node.number("beta", 1);
  if (!node.optional(2) || beta == 0)
    return result;
  return result + alignTo(node[2] * beta, result.shape());
}

static Window readWindow(Node &node, const Extents &size) {
  size_t rank = size.size();
  Extents pads = node.find<Extents>("pads").value_or(Extents(2 * rank, 0));
  if (pads.size() != 2 * rank)
    fail("expected ", 2 * rank, " pads, but found ", bracketed(pads));
  using Padding = Window::Padding;
  return {.size = size,
          .strides = node.find<Extents>("strides").value_or(Extents(rank, 1)),
          .dilations = node.find<Extents>("dilations").value_or(Extents(rank, 1)),
          .low = toShape(std::span(pads).first(rank)),
          .high = toShape(std::span(pads).last(rank)),
          .padding = node.choice<Padding>("auto_pad", {{"NOTSET", Padding::Explicit},
                                                       {"", Padding::Explicit},
                                                       {"VALID", Padding::Explicit},
                                                       {"SAME_UPPER", Padding::SameAfter},
                                                       {"SAME_LOWER", Padding::SameBefore}})};
}

static Window readPoolWindow(Node &node) {
  Window window = readWindow(node, node.get<Extents>("kernel_shape"));
  window.roundsUp = node.flag("ceil_mode");
  return window;
}

static Expr conv(Node &node) {
  Expr filter = node[1].expectRankAtLeast(3);
  std::optional<Extents> size = toExtents(filter.dimsFrom(2));
  if (!size || node.find<Extents>("kernel_shape").value_or(*size) != *size)
    fail("expected a filter with the fixed extents of kernel_shape, but found ",
         bracketed(filter.shape()));
  return convolve(node[0], filter, node.optional(2), readWindow(node, *size),
                  node.integer("group", 1));
}

static Expr maxPool(Node &node) {
  // This concerns the indices, an output that is refused where it is used.
  node.ignore({"storage_order"});
  return pool(ReduceKind::Max, node[0], readPoolWindow(node));
}

static Extents spatialAxes(Expr x) { return hir::axisRange(2, x.expectRankAtLeast(2).rank()); }

/// The `p`-norm of the elements that `total` adds up.
static Expr lpNorm(Node &node, llvm::function_ref<Expr(Expr)> total) {
  auto p = static_cast<double>(node.integer("p", 2));
  return binary(BinaryKind::Pow, total(binary(BinaryKind::Pow, abs(node[0]), p)), 1 / p);
}

void addLayerRules(Rules &rules) {
  rules.add("MatMul", 1, [](Node &node) { return matmul(node[0], node[1]); });
  rules.add("Gemm", 7, gemm);
  rules.add("Einsum", 12,
            [](Node &node) { return einsum(node.get<std::string>("equation"), node.inputs()); });
  rules.add("Conv", 1, conv);
  rules.add("MaxPool", 1, maxPool);
  rules.add("AveragePool", 7, [](Node &node) {
    return averagePool(node[0], readPoolWindow(node), node.flag("count_include_pad"));
  });
  rules.add("LpPool", 2, [](Node &node) {
    return lpNorm(node, [&](Expr x) { return pool(ReduceKind::Sum, x, readPoolWindow(node)); });
  });
  rules.add("GlobalMaxPool", 1,
            [](Node &node) { return reduce(ReduceKind::Max, node[0], spatialAxes(node[0])); });
  rules.add("GlobalAveragePool", 1, [](Node &node) { return mean(node[0], spatialAxes(node[0])); });
  rules.add("GlobalLpPool", 2,
            [](Node &node) { return lpNorm(node, [](Expr x) { return sum(x, spatialAxes(x)); }); });
}

} // namespace itc::frontend::onnx
