//===- Convolutions.cpp - ATen's convolutions and pools -------------------===//

#include "Rules.h"
#include "itc/Frontend/Resampling.h"

namespace itc::frontend::torch {

/// Applies `function` to `[N, C, spatial...]`, though `x` may lack the batch.
static Expr withBatch(Expr x, int64_t spatialRank, llvm::function_ref<Expr(Expr)> function) {
  if (x.rank() == spatialRank + 1)
    return squeeze(function(unsqueeze(x, {0})), {0});
  return function(x);
}

static Window windowOf(Node &node, const Extents &size, const Extents &padding) {
  int64_t rank = std::ssize(size);
  return {.size = size,
          .strides = node.perAxis("stride", rank, 1),
          .dilations = node.perAxis("dilation", rank, 1),
          .low = toShape(padding),
          .high = toShape(padding)};
}

static Extents kernelOf(Node &node) {
  Expr filter = node["weight"].expectRankAtLeast(3);
  if (std::optional<Extents> size = toExtents(filter.dimsFrom(2)))
    return *size;
  fail("expected a filter with fixed extents, but found ", bracketed(filter.shape()));
}

static Expr convolveUnder(Node &node, const Window &window) {
  return withBatch(node["input"], std::ssize(window.size), [&](Expr x) {
    return convolve(x, node["weight"], node.optional("bias"), window, node.integer("groups", 1));
  });
}

static Expr transposedConvolution(Node &node) {
  Extents size = kernelOf(node);
  Window window = windowOf(node, size, node.perAxis("padding", std::ssize(size), 0));
  for (auto [cut, added] :
       llvm::zip_equal(window.high, node.perAxis("output_padding", std::ssize(size), 0)))
    cut = cut - added;
  return withBatch(node["input"], std::ssize(size), [&](Expr x) {
    return convolveTransposed(x, node["weight"], node.optional("bias"), window,
                              node.integer("groups", 1));
  });
}

static Expr convolution(Node &node) {
  // These choose among implementations.
  node.ignore({"allow_tf32", "benchmark", "cudnn_enabled", "deterministic"});
  if (node.flag("transposed"))
    return transposedConvolution(node);
  node.ignore({"output_padding"});
  Extents size = kernelOf(node);
  return convolveUnder(node, windowOf(node, size, node.perAxis("padding", std::ssize(size), 0)));
}

static Expr convolutionWithNamedPadding(Node &node) {
  Extents size = kernelOf(node);
  Window window = windowOf(node, size, Extents(size.size(), 0));
  if (node.text("padding", "valid") == "same")
    window.padding = Window::Padding::SameAfter;
  return convolveUnder(node, window);
}

static Window poolWindowOf(Node &node, int64_t rank) {
  Window window =
      windowOf(node, node.perAxis("kernel_size", rank), node.perAxis("padding", rank, 0));
  if (node.integers("stride").empty())
    window.strides = window.size;
  window.roundsUp = node.flag("ceil_mode");
  return window;
}

static Expr maxPool(Node &node, int64_t rank) {
  return withBatch(node.self(), rank,
                   [&](Expr x) { return pool(ReduceKind::Max, x, poolWindowOf(node, rank)); });
}

static Results maxPoolWithIndices(Node &node, int64_t rank) {
  Expr indices = withBatch(node.self(), rank,
                           [&](Expr x) { return maxPoolIndices(x, poolWindowOf(node, rank)); });
  return std::vector{maxPool(node, rank), indices};
}

static Expr meanPool(Node &node, int64_t rank) {
  bool countsPadding = node.flag("count_include_pad", true);
  return withBatch(node.self(), rank, [&](Expr x) {
    if (node.has("divisor_override"))
      return pool(ReduceKind::Sum, x, poolWindowOf(node, rank)) / node.number("divisor_override");
    return averagePool(x, poolWindowOf(node, rank), countsPadding);
  });
}

/// Pools `axis` into `bins` ranges, which may differ in length and overlap.
static Expr poolIntoBins(ReduceKind kind, Expr x, int64_t axis, const Dim &bins) {
  GraphBuilder &graph = x.graph();
  const Dim &extent = x.dim(axis);
  Expr spread = unsqueeze(x, {axis});
  Expr bin = graph.iota(spread.rank(), axis, bins), entry = indicesAlong(spread, axis + 1);
  Expr first = bin * extent / bins, end = ((bin + 1) * extent + (bins - 1)) / bins;
  Expr isInside = compare(CompareKind::Ge, entry, first) & less(entry, end);
  bool averages = kind == ReduceKind::Sum;
  Expr pooled = reduce(kind, where(isInside, spread, averages ? 0 : -HUGE_VAL), {axis + 1});
  return squeeze(averages ? pooled / convert(end - first, x.type()) : pooled, {axis + 1});
}

/// `Sum` stands for the average.
static Expr adaptivePool(Node &node, ReduceKind kind, int64_t rank) {
  Shape bins = node.sizes("output_size");
  if (bins.size() == 1)
    bins = Shape(rank, bins.front());
  return withBatch(node.self(), rank, [&](Expr x) {
    if (x.rank() != rank + 2 || std::ssize(bins) != rank)
      fail("cannot pool ", bracketed(x.shape()), " to ", bracketed(bins));
    Extents axes = hir::axisRange(2, x.rank()), size;
    if (product(bins) == 1)
      return kind == ReduceKind::Sum ? mean(x, axes) : reduce(kind, x, axes);
    for (auto [axis, count] : llvm::zip_equal(axes, bins)) {
      std::optional<Dim> length = x.dim(axis).divideExactly(count);
      size.push_back(length ? length->constant().value_or(0) : 0);
      if (size.back() == 0) {
        x = poolIntoBins(kind, x, axis, count);
        size.back() = 1;
      }
    }
    if (elementCount(size) == 1)
      return x;
    Window window{size, size, Extents(rank, 1), Shape(rank), Shape(rank)};
    return kind == ReduceKind::Sum ? averagePool(x, window, false) : pool(kind, x, window);
  });
}

void addConvolutionRules(Rules &rules) {
  rules.add("conv1d conv2d conv3d convolution _convolution", convolution);
  rules.add("conv1d.padding conv2d.padding conv3d.padding", convolutionWithNamedPadding);
  rules.add("conv_transpose1d conv_transpose2d conv_transpose3d", transposedConvolution);
  for (int64_t rank : {1, 2, 3}) {
    std::string pool = cat("pool", rank, "d");
    rules.add(cat("max_", pool), [rank](Node &node) { return maxPool(node, rank); });
    rules.add(cat("max_", pool, "_with_indices"),
              [rank](Node &node) { return maxPoolWithIndices(node, rank); });
    rules.add(cat("avg_", pool), [rank](Node &node) { return meanPool(node, rank); });
    rules.add(cat("adaptive_avg_", pool, " _adaptive_avg_", pool),
              [rank](Node &node) { return adaptivePool(node, ReduceKind::Sum, rank); });
    rules.add(cat("adaptive_max_", pool),
              [rank](Node &node) { return adaptivePool(node, ReduceKind::Max, rank); });
  }
}

} // namespace itc::frontend::torch
