//===- Rearranging.cpp - ONNX's special-purpose moves of elements ---------===//

#include "Common.h"

namespace itc::frontend::onnx {

static Expr centerCropPad(Node &node) {
  Expr x = node[0];
  Shape extents = node[1].asSizes();
  Extents axes = node.find<Extents>("axes").value_or(hir::axisRange(0, x.rank()));
  if (extents.size() != axes.size())
    fail("expected ", axes.size(), " extents, but found ", bracketed(extents));
  Shape low(x.rank(), 0), high(x.rank(), 0);
  for (auto [axis, extent] : llvm::zip_equal(axes, extents)) {
    Dim kept = min(extent, x.dim(axis));
    x = narrow(x, axis, floorDiv(x.dim(axis) - kept, 2), kept);
    low[x.axis(axis)] = floorDiv(extent - kept, 2);
    high[x.axis(axis)] = extent - kept - low[x.axis(axis)];
  }
  return pad(x, low, high);
}

/// `x` with `indices` along `axis`, and each other axis taken whole.
static Expr reorder(Expr x, Expr indices, int64_t axis) {
  std::vector<Expr> coordinates;
  for (int64_t other : hir::axisRange(0, x.rank()))
    coordinates.push_back(other == x.axis(axis) ? indices : indicesAlong(x, other));
  return gather(x, coordinates);
}

/// A vector of integers, as indices along `axis` of `x`.
static Expr oneForEach(Expr values, Expr x, int64_t axis) {
  return reshape(convert(values, ElementType::I64),
                 hir::shapeAlong(x.rank(), x.axis(axis), x.dim(axis)));
}

static Expr reverseSequence(Node &node) {
  Expr x = node[0];
  int64_t axis = node.integer("time_axis", 0);
  Expr lengths = oneForEach(node[1], x, node.integer("batch_axis", 1));
  Expr time = indicesAlong(x, axis);
  return reorder(x, where(less(time, lengths), lengths - 1 - time, time), axis);
}

/// Writes a run of entries into each row of a cache.
static Expr tensorScatter(Node &node) {
  Expr cache = node[0];
  int64_t axis = cache.axis(node.integer("axis", -2));
  const Dim &length = node[1].dim(axis);
  node.graph().requireAtMost(length, cache.dim(axis), "cannot write {0} entries to a cache of {1}");
  Expr update = conform(node[1], hir::withExtent(cache.shape(), axis, length));
  Expr source = indicesAlong(cache, axis);
  if (Expr starts = node.optional(2))
    source = source - oneForEach(starts, cache, 0);
  if (node.choice<bool>("mode", {{"linear", false}, {"circular", true}}))
    source = floorMod(source, cache.dim(axis));
  Expr nearest = clamp(source, 0, length - 1);
  return where(equal(source, nearest), reorder(update, nearest, axis), cache);
}

/// Each pixel adds up its taps, on `[N, C, taps..., image...]`.
static Expr col2Im(Node &node) {
  GraphBuilder &graph = node.graph();
  Expr columns = expectRank(node[0], 3);
  Shape image = node[1].asSizes();
  Window window = readWindow(node, node[2].asIntegers());
  Shape shape{columns.dim(0), floorDiv(columns.dim(1), elementCount(window.size))};
  llvm::append_range(shape, image);
  Shape blocks = windowCounts(broadcastTo(graph.scalar(0), shape), window);
  shape.resize(2);
  llvm::append_range(shape, window.size);
  llvm::append_range(shape, blocks);
  columns = reshape(columns, shape);

  int64_t axes = std::ssize(image);
  std::vector<Expr> coordinates;
  for (int64_t axis : hir::axisRange(0, 2 + axes))
    coordinates.push_back(indicesAlong(columns, axis));
  Expr isCovered = graph.scalar(1, ElementType::Bool);
  for (int64_t axis : hir::axisRange(0, axes)) {
    Dim stride = window.strides[axis];
    Expr origin = graph.iota(columns.rank(), 2 + axes + axis, image[axis]) + window.low[axis] -
                  coordinates[2 + axis] * Dim(window.dilations[axis]);
    coordinates.push_back(clamp(origin / stride, 0, blocks[axis] - 1));
    isCovered = isCovered & equal(coordinates.back() * stride, origin);
  }
  Extents taps = hir::axisRange(2, 2 + axes);
  return squeeze(sum(where(isCovered, gather(columns, coordinates), 0), taps), taps);
}

void addRearrangingRules(Rules &rules) {
  rules.add("CenterCropPad", 18, centerCropPad);
  rules.add("ReverseSequence", 10, reverseSequence);
  rules.add("TensorScatter", 24, tensorScatter);
  rules.add("Col2Im", 18, col2Im);
}

} // namespace itc::frontend::onnx
