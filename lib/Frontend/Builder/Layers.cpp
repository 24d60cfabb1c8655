//===- Layers.cpp - Matrix products, convolutions and pools ---------------===//

#include "itc/Dialect/HIR/IR/Evaluate.h"
#include "itc/Frontend/Operations.h"
#include "itc/Support/Error.h"

namespace itc::frontend {

static bool isWeightMatrix(Expr x) {
  return hir::isConstant(x.value()) && product(x.dimsBefore(x.rank() - 2)) == 1;
}

/// The product of aligned operands, if both are constants and it is not too large.
static Expr foldProduct(Expr lhs, Expr rhs, const Shape &shape) {
  constexpr int64_t mostElements = 1 << 24;
  std::optional<Extents> extents = toExtents(shape);
  if (!hir::isConstant(lhs.value()) || !hir::isConstant(rhs.value()) ||
      elementCount(*extents) > mostElements)
    return {};
  auto batched = [&](Expr operand) {
    Extents all = *extents;
    std::copy_n(toExtents(operand.shape())->end() - 2, 2, all.end() - 2);
    return hir::broadcast(*hir::getConstant(operand.value()), all);
  };
  Tensor left = batched(lhs), right = batched(rhs), result(ElementType::F32, *extents);
  int64_t rows = extents->end()[-2], depth = left.shape().back(), columns = extents->back();
  for (int64_t row = 0; row * columns < result.size(); ++row) {
    float *sums = result.values<float>().data() + row * columns;
    const float *weights = right.values<float>().data() + row / rows * depth * columns;
    for (float factor : left.values<float>().subspan(row * depth, depth))
      for (int64_t column = 0; column < columns; ++column)
        sums[column] += factor * *weights++;
  }
  return lhs.graph().constant(result);
}

/// Multiplies operands of rank 2 or more.
static Expr multiplyMatrices(Expr lhs, Expr rhs) {
  GraphBuilder &graph = lhs.graph();
  if (hir::provablyDifferent(lhs.dim(-1), rhs.dim(-2)))
    fail("cannot multiply ", bracketed(lhs.shape()), " by ", bracketed(rhs.shape()));
  if (!isFloat(lhs.type())) {
    rhs = conform(rhs, hir::withExtent(rhs.shape(), rhs.rank() - 2, lhs.dim(-1)));
    return squeeze(sum(unsqueeze(lhs, {-1}) * unsqueeze(rhs, {-3}), {-2}), {-2});
  }
  // A layer's weight is always on the right.
  if (isWeightMatrix(lhs) && !hir::isConstant(rhs.value()))
    return swapAxes(multiplyMatrices(swapAxes(rhs, -1, -2), swapAxes(lhs, -1, -2)), -1, -2);

  Dim depth = graph.unify(lhs.dim(-1), rhs.dim(-2));
  Shape batch =
      broadcastShapes(graph, lhs.dimsBefore(lhs.rank() - 2), rhs.dimsBefore(rhs.rank() - 2));
  auto batchOf = [&](const Dim &rows, const Dim &columns) {
    Shape shape = batch;
    shape.insert(shape.end(), {rows, columns});
    return shape;
  };
  lhs = alignTo(lhs, batchOf(lhs.dim(-2), depth));
  if (isFloat(rhs.type()) && hir::isConstant(lhs.value()))
    if (Expr folded =
            foldProduct(lhs, withRank(rhs, lhs.rank()), batchOf(lhs.dim(-2), rhs.dim(-1))))
      return folded;
  bool isLayer = isWeightMatrix(rhs);
  rhs = isLayer || rhs.rank() == 2 ? reshape(rhs, {depth, rhs.dim(-1)})
                                   : alignTo(rhs, batchOf(depth, rhs.dim(-1)));
  return lhs.with(
      lhs.emit().matmul(lhs.value(), rhs.value(), isLayer ? graph.newLayerName() : nullptr));
}

Expr matmul(Expr lhs, Expr rhs) {
  if (rhs.expectRankAtLeast(1).rank() == 1)
    return squeeze(matmul(lhs, unsqueeze(rhs, {1})), {-1});
  if (lhs.expectRankAtLeast(1).rank() == 1)
    return squeeze(multiplyMatrices(unsqueeze(lhs, {0}), rhs), {-2});
  return multiplyMatrices(lhs, rhs);
}

namespace {

/// Where a window goes on a given input.
struct Placement {
  Shape low, high;
  /// The result's shape, with the input's channels.
  Shape result;
  /// Whether every window provably lies within the padding.
  bool staysInPadding = true;
};

} // namespace

static void checkWindow(Expr x, const Window &window) {
  size_t rank = x.expectRankAtLeast(3).rank() - 2;
  auto checkPositive = [&](const char *subject, const Extents &values) {
    if (values.size() != rank || llvm::any_of(values, [](int64_t value) { return value < 1; }))
      fail("expected ", rank, " positive ", subject, ", but found ", bracketed(values));
  };
  checkPositive("window extents", window.size);
  checkPositive("strides", window.strides);
  checkPositive("dilations", window.dilations);
  if (window.low.size() != rank || window.high.size() != rank)
    fail("expected padding for ", rank, " axes, but found ", bracketed(window.low), " and ",
         bracketed(window.high));
}

static Placement place(Expr x, const Window &window) {
  checkWindow(x, window);
  Placement placement{window.low, window.high, x.shape()};
  for (auto [axis, stride] : llvm::enumerate(window.strides)) {
    const Dim &extent = x.shape()[2 + axis];
    Dim span = Dim(window.size[axis] - 1) * window.dilations[axis] + 1;
    Dim &low = placement.low[axis], &high = placement.high[axis];
    Dim &count = placement.result[2 + axis];

    if (window.padding != Window::Padding::Explicit) {
      count = ceilDiv(extent, stride);
      Dim total = max((count - 1) * stride + span - extent, 0);
      low = window.padding == Window::Padding::SameAfter ? floorDiv(total, 2) : ceilDiv(total, 2);
      high = total - low;
      continue;
    }
    count = floorDiv(low + extent + high - span, stride) + 1;
    if (window.roundsUp) {
      // No window may start in the padding after the input.
      Dim rounded = ceilDiv(low + extent + min(high - span + stride, 0), stride);
      placement.staysInPadding &= hir::provablyAtMost(rounded, count);
      count = rounded;
    }
    x.graph().requireNonNegative(count);
  }
  return placement;
}

Expr convolve(Expr x, Expr filter, Expr bias, const Window &window, int64_t groups) {
  Placement placement = place(x, window);
  filter.expectRankAtLeast(2);
  x = conform(x, hir::withExtent(x.shape(), 1, filter.dim(1) * groups));
  auto type = hir::typeOf(x.value()).withShape(hir::withExtent(placement.result, 1, filter.dim(0)));
  return x.with(x.emit().create<hir::ConvOp>(type, x.value(), filter.value(), bias.value(),
                                             window.strides, window.dilations, placement.low,
                                             groups, x.graph().newLayerName()));
}

static Expr poolAt(ReduceKind kind, Expr x, const Window &window, const Shape &low,
                   const Shape &result) {
  return x.with(x.emit().create<hir::PoolOp>(hir::typeOf(x.value()).withShape(result), kind,
                                             x.value(), window.size, window.strides,
                                             window.dilations, low));
}

Expr pool(ReduceKind kind, Expr x, const Window &window) {
  Placement placement = place(x, window);
  // Float32 holds every byte exactly.
  Expr floats = byteWidth(x.type()) == 1 ? convert(x, ElementType::F32) : x;
  return convert(poolAt(kind, floats, window, placement.low, placement.result), x.type());
}

Shape windowCounts(Expr x, const Window &window) {
  Shape result = place(x, window).result;
  return {result.begin() + 2, result.end()};
}

Expr maxPoolIndices(Expr x, const Window &window) {
  GraphBuilder &graph = x.graph();
  Placement placement = place(x, window);
  // The taps go on axes of their own, after the channels.
  int64_t axes = x.rank() - 2, rank = x.rank() + axes;
  std::vector<Expr> coordinates{graph.iota(rank, 0, x.dim(0)), graph.iota(rank, 1, x.dim(1))};
  Expr flat = graph.size(0), isInside = graph.scalar(1, ElementType::Bool);
  for (int64_t axis : hir::axisRange(0, axes)) {
    const Dim &extent = x.dim(2 + axis);
    Expr position =
        graph.iota(rank, x.rank() + axis, placement.result[2 + axis]) * Dim(window.strides[axis]) +
        graph.iota(rank, 2 + axis, window.size[axis]) * Dim(window.dilations[axis]) -
        placement.low[axis];
    coordinates.push_back(clamp(position, 0, extent - 1));
    isInside = isInside & equal(position, coordinates.back());
    flat = flat * extent + position;
  }
  Extents taps = hir::axisRange(2, x.rank());
  Expr values = gather(x, coordinates);
  Expr isLargest =
      equal(values, unsqueeze(pool(ReduceKind::Max, x, window), taps)) | notEqual(values, values);
  Expr candidates = where(isInside & isLargest, flat, product(x.dimsFrom(2)));
  return squeeze(reduce(ReduceKind::Min, candidates, taps), taps);
}

Expr averagePool(Expr x, const Window &window, bool countsPadding) {
  Placement placement = place(x, window);
  Expr sums = poolAt(ReduceKind::Sum, x, window, placement.low, placement.result);
  Shape none(window.size.size(), 0);
  bool isPadded = placement.low != none || placement.high != none;
  if (placement.staysInPadding && (countsPadding || !isPadded))
    return sums * (1.0 / static_cast<double>(elementCount(window.size)));

  // Pooling ones counts the positions under each window.
  auto oneImage = [](const Shape &shape) {
    return hir::withExtent(hir::withExtent(shape, 0, 1), 1, 1);
  };
  Shape counted = oneImage(x.shape());
  if (countsPadding)
    for (size_t axis = 0; axis < none.size(); ++axis)
      counted[2 + axis] = placement.low[axis] + counted[2 + axis] + placement.high[axis];
  return sums / poolAt(ReduceKind::Sum, broadcastTo(x.graph().scalar(1), counted), window,
                       countsPadding ? none : placement.low, oneImage(placement.result));
}

} // namespace itc::frontend
