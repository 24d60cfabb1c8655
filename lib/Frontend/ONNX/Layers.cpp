//===- Layers.cpp - ONNX's matrix products, convolutions and pools --------===//

#include "Common.h"

namespace itc::frontend::onnx {

Expr multiplyTransposed(Node &node, Expr lhs, Expr rhs) {
  auto operand = [&](Expr x, std::string_view transposes) {
    return node.flag(transposes) && x.rank() > 1 ? swapAxes(x, -2, -1) : x;
  };
  return matmul(operand(lhs, "transA"), operand(expectRank(rhs, 2), "transB"));
}

static Expr gemm(Node &node) {
  Expr result = multiplyTransposed(node, node[0], node[1]) * node.number("alpha", 1);
  float beta = node.number("beta", 1);
  if (!node.optional(2) || beta == 0)
    return result;
  return result + alignTo(node[2] * beta, result.shape());
}

Window readWindow(Node &node, const Extents &size) {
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

Window readFilterWindow(Node &node, Expr filter) {
  filter.expectRankAtLeast(3);
  std::optional<Extents> size = toExtents(filter.dimsFrom(2));
  if (!size || node.find<Extents>("kernel_shape").value_or(*size) != *size)
    fail("expected a filter with the fixed extents of kernel_shape, but found ",
         bracketed(filter.shape()));
  return readWindow(node, *size);
}

static Expr conv(Node &node) {
  return convolve(node[0], node[1], node.optional(2), readFilterWindow(node, node[1]),
                  node.integer("group", 1));
}

static Results causalConv(Node &node) {
  Expr x = expectRank(node[0], 3), filter = expectRank(node[1], 3);
  std::optional<int64_t> channels = filter.dim(0).constant();
  if (!channels)
    fail("expected a filter of fixed extents, but found ", bracketed(filter.shape()));
  Window window = readFilterWindow(node, filter);
  int64_t dilation = node.integer("dilation", 1);
  if (dilation < 1)
    fail("expected a positive dilation, but found ", dilation);
  window.dilations = {dilation};
  Dim history = Dim(window.size.front() - 1) * dilation;
  Expr extended = node.optional(3)
                      ? concat({conform(node[3], hir::withExtent(x.shape(), 2, history)), x}, 2)
                      : pad(x, {0, 0, history}, {0, 0, 0});
  Expr result = convolve(extended, filter, node.optional(2), window, *channels);
  if (node.choice<bool>("activation", {{"none", false}, {"silu", true}, {"swish", true}}))
    result = result * sigmoid(result);
  return std::vector{result, narrow(extended, 2, x.dim(2), history)};
}

static Results maxPool(Node &node) {
  Expr x = node[0];
  Window window = readPoolWindow(node);
  bool isColumnMajor = node.flag("storage_order");
  Expr largest = pool(ReduceKind::Max, x, window);
  if (node.outputCount() == 1)
    return largest;

  // Indices count through the whole tensor.
  Shape image = x.dimsFrom(2);
  Expr rowMajor = maxPoolIndices(x, window), within = rowMajor;
  if (isColumnMajor) {
    within = node.graph().size(0);
    for (const Dim &extent : llvm::reverse(image)) {
      within = within * extent + binary(BinaryKind::Rem, rowMajor, extent);
      rowMajor = rowMajor / extent;
    }
  }
  Expr plane = indicesAlong(x, 0) * x.dim(1) + indicesAlong(x, 1);
  return std::vector{largest, plane * product(image) + within};
}

/// Gaussian elimination, with the largest pivot of each column.
static Expr determinant(Node &node) {
  constexpr int64_t largest = 64;
  Expr rest = node[0];
  std::optional<int64_t> size = node.graph().unify(rest.dim(-1), rest.dim(-2)).constant();
  if (!size || *size > largest)
    fail("matrices of a free size, or of more than ", largest, " rows, are not supported");
  Shape shape = rest.dimsBefore(rest.rank() - 2);
  Expr result = node.graph().scalar(1);
  for (int64_t left = *size; left-- > 0;) {
    Expr best = argExtreme(ReduceKind::Max, abs(narrow(rest, -1, 0, 1)), -2);
    Expr isBest = equal(indicesAlong(rest, -2), best);
    Expr row = sum(where(isBest, rest, 0), {-2}), pivot = narrow(row, -1, 0, 1);
    Expr others = narrow(where(isBest, narrow(rest, -2, 0, 1), rest), -2, 1, left);
    Expr factors = where(equal(pivot, 0), 0, narrow(others, -1, 0, 1) / pivot);
    rest = narrow(others - factors * row, -1, 1, left);
    result = result * reshape(where(equal(best, 0), pivot, -pivot), shape);
  }
  return broadcastTo(result, shape);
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
  rules.add("Det", 11, determinant);
  rules.add("Einsum", 12,
            [](Node &node) { return einsum(node.get<std::string>("equation"), node.inputs()); });
  rules.add("Conv", 1, conv);
  rules.add("CausalConvWithState", 27, causalConv);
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
