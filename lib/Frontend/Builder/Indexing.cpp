//===- Indexing.cpp - Operations that pick elements -----------------------===//

#include "itc/Frontend/Operations.h"
#include "itc/Support/Error.h"

#include <limits>

namespace itc::frontend {

/// Exporters write "to the end" as the largest integer of 32 or of 64 bits.
static constexpr int64_t unbounded = std::numeric_limits<int32_t>::max();

/// An index that may count from the end, as counted from the start.
static Dim fromStart(const Dim &index, const Dim &extent) {
  if (index.isNonNegative())
    return index;
  // 1 where the index is negative, and 0 elsewhere.
  Dim isNegative = hir::provablyLess(index, 0) ? 1 : min(max(0 - index, 0), 1);
  return index + extent * isNegative;
}

static Dim clampBound(const Dim &bound, const Dim &extent, const Dim &lowest, const Dim &highest) {
  if (std::optional<int64_t> value = bound.constant()) {
    if (*value >= unbounded)
      return highest;
    if (*value <= -unbounded)
      return min(lowest, highest);
  }
  return min(max(fromStart(bound, extent), lowest), highest);
}

static Expr stride(Expr x, int64_t axis, const Dim &start, int64_t step, const Dim &length) {
  Extents steps(x.rank(), 1);
  steps[axis] = step;
  return x.with(x.emit().slice(x.value(), hir::withExtent(Shape(x.rank(), 0), axis, start), steps,
                               hir::withExtent(x.shape(), axis, length)));
}

Expr narrow(Expr x, int64_t axis, const Dim &start, const Dim &length) {
  const Dim &extent = x.dim(axis);
  GraphBuilder &graph = x.graph();
  graph.requireNonNegative(length);
  graph.requireAtMost(0, start, cat("the index {1} is out of range for an extent of ", extent));
  graph.requireAtMost(start + length, extent,
                      extent.constant() ? "expected {0} entries or more, but found {1}"
                                        : cat(extent, " is {1}, but must be at least {0}"));
  return stride(x, x.axis(axis), start, 1, length);
}

Expr slice(Expr x, int64_t axis, const Dim &start, const Dim &end, int64_t step) {
  if (step == 0)
    fail("expected a step other than 0");
  step = std::clamp(step, -unbounded, unbounded);
  const Dim &extent = x.dim(axis);
  Dim highest = step > 0 ? extent : extent - 1;
  Dim first = clampBound(start, extent, 0, highest);
  Dim last = clampBound(end, extent, step > 0 ? 0 : -1, highest);
  Dim distance = max(step > 0 ? last - first : first - last, 0);
  return stride(x, x.axis(axis), first, step, ceilDiv(distance, std::abs(step)));
}

Expr flip(Expr x, int64_t axis) {
  return stride(x, x.axis(axis), x.dim(axis) - 1, -1, x.dim(axis));
}

static Expr padWith(Expr x, const Shape &low, const Shape &high, Expr fill) {
  auto surround = [&](Expr inner, double value) {
    return x.with(x.emit().pad(inner.value(), low, high, value));
  };
  if (!fill)
    return surround(x, 0);
  // Not every 64-bit integer is a double.
  std::optional<double> value = hir::getSplat(fill.value());
  if (value && (isFloat(x.type()) || std::abs(*value) < unbounded))
    return surround(x, *value);
  Expr isInside = surround(broadcastTo(x.graph().scalar(1, ElementType::Bool), x.shape()), 0);
  return where(isInside, surround(x, 0), reshape(fill, {}));
}

static Expr padWithOwnEntries(Expr x, int64_t axis, const Dim &low, const Dim &high, PadMode mode) {
  if (low == 0 && high == 0)
    return x;
  const Dim &extent = x.dim(axis);
  Expr index = x.graph().iota(1, 0, low + extent + high) - low;
  if (mode == PadMode::Edge)
    return take(x, clamp(index, 0, extent - 1), axis);
  if (mode == PadMode::Wrap)
    return take(x, floorMod(index, extent), axis);
  Dim period = max(2 * (extent - 1), 1);
  Expr phase = binary(BinaryKind::Rem, abs(index), period);
  return take(x, minimum(phase, period - phase), axis);
}

Expr pad(Expr x, const Shape &low, const Shape &high, PadMode mode, Expr fill) {
  Shape before, after;
  for (int64_t axis : hir::axisRange(0, x.rank())) {
    // Padding of unknown sign is taken to add entries, and checked.
    auto added = [&](const Dim &padding) {
      Dim amount = hir::provablyAtMost(padding, 0) ? 0 : padding;
      x.graph().requireNonNegative(amount);
      return amount;
    };
    before.push_back(added(low[axis]));
    after.push_back(added(high[axis]));
  }
  // A constant is added first, since one end may remove some of what the other adds.
  if (mode == PadMode::Constant)
    x = padWith(x, before, after, fill);
  for (int64_t axis : hir::axisRange(0, x.rank())) {
    Dim start = before[axis] - low[axis];
    x = narrow(x, axis, start, x.dim(axis) - start - (after[axis] - high[axis]));
  }
  if (mode == PadMode::Constant)
    return x;
  for (int64_t axis : hir::axisRange(0, x.rank()))
    x = padWithOwnEntries(x, axis, before[axis], after[axis], mode);
  return x;
}

static Expr toIndices(Expr indices) {
  if (isFloat(indices.type()) || indices.type() == ElementType::Bool)
    fail("expected integers as indices, but found ", indices.type());
  return convert(indices, ElementType::I64);
}

Expr gather(Expr x, const std::vector<Expr> &indices) {
  Shape shape;
  for (Expr coordinate : indices)
    shape = broadcastShapes(x.graph(), shape, coordinate.shape());
  auto coordinates = llvm::map_to_vector(
      indices, [&](Expr coordinate) { return alignTo(toIndices(coordinate), shape).value(); });
  return x.with(x.emit().create<hir::GatherOp>(hir::typeOf(x.value()).withShape(shape), x.value(),
                                               coordinates));
}

Expr take(Expr x, Expr indices, int64_t axis) {
  axis = x.axis(axis);
  indices = toIndices(indices);
  Shape shape = x.shape();
  shape.insert(shape.erase(shape.begin() + axis), indices.shape().begin(), indices.shape().end());

  if (std::optional<Shape> known = hir::getDims(indices.value()); known && known->size() == 1)
    return reshape(narrow(x, axis, fromStart(known->front(), x.dim(axis)), 1), shape);
  bool isTable = hir::isConstant(x.value()) && x.rank() == 2 && isFloat(x.type());
  if (axis == 0 && isTable && !hir::isConstant(indices.value()))
    return x.with(x.emit().create<hir::EmbeddingOp>(hir::typeOf(x.value()).withShape(shape),
                                                    x.value(), indices.value(),
                                                    x.graph().newLayerName()));
  return x.with(x.emit().take(x.value(), indices.value(), axis));
}

Expr takeAlongAxis(Expr x, Expr indices, int64_t axis) {
  if (indices.rank() != x.rank())
    fail("expected indices of rank ", x.rank(), ", but found ", bracketed(indices.shape()));
  axis = x.axis(axis);
  std::vector<Expr> coordinates;
  for (int64_t other : hir::axisRange(0, x.rank()))
    coordinates.push_back(other == axis ? indices : indicesAlong(indices, other));
  return gather(x, coordinates);
}

Expr indicesAlong(Expr x, int64_t axis) {
  return x.graph().iota(x.rank(), x.axis(axis), x.dim(axis));
}

} // namespace itc::frontend
