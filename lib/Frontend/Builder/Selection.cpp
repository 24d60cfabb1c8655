//===- Selection.cpp - Results whose size depends on the data -------------===//
//
// Each result is computed at the largest size that it can have, and then cut.
//
//===----------------------------------------------------------------------===//

#include "itc/Frontend/Selection.h"

#include "itc/Frontend/ControlFlow.h"
#include "itc/Frontend/Reordering.h"
#include "itc/Support/Error.h"

namespace itc::frontend {

Dim runtimeSize(Expr value, const Dim &limit) {
  if (hir::getDims(value.value()))
    return value.asSize();
  Dim size = value.graph().freeDimension("", "count");
  value.emit().bindSize(size.str(), reshape(convert(value, ElementType::I64), {}).value(), limit);
  return size;
}

Expr keepFirst(Expr x, int64_t axis, Expr count) {
  if (hir::getDims(count.value()))
    return narrow(x, axis, 0, count.asSize());
  Shape shape = hir::withExtent(x.shape(), x.axis(axis), runtimeSize(count, x.dim(axis)));
  return x.with(x.emit().slice(x.value(), Shape(x.rank(), 0), Extents(x.rank(), 1), shape));
}

static Expr zeros(GraphBuilder &graph, const Dim &length) {
  return broadcastTo(graph.size(0), {length});
}

Expr flatNonZero(Expr x) {
  Expr isSet = convert(flattenFrom(x, 0), ElementType::Bool);
  Expr ones = convert(isSet, ElementType::I64);
  // The positions of the zeros all land on a spare element at the end.
  const Dim &length = isSet.dim(0);
  Expr places = where(isSet, scan(ReduceKind::Sum, ones, 0) - 1, length);
  Expr positions = scatter(zeros(x.graph(), length + 1), {places}, indicesAlong(isSet, 0));
  return keepFirst(narrow(positions, 0, 0, length), 0, sum(ones, {0}));
}

Expr nonZero(Expr x) {
  Expr flat = unsqueeze(flatNonZero(x), {1});
  return binary(BinaryKind::Rem, flat / x.graph().sizes(denseStrides(x.shape())),
                x.graph().sizes(x.shape()));
}

/// The order that sorts the rows of a matrix: a stable sort by each column, last to first.
static Expr sortRows(Expr rows) {
  Loop header{.carried = {rows.graph().iota(1, 0, rows.dim(0))},
              .sequences = {flip(swapAxes(rows, 0, 1), 0)}};
  return loop(rows.graph(), header, [](const Exprs &step) -> Exprs {
    Expr order = step[0], column = step[1];
    return {gather(order, {argSort(gather(column, {order}), 0)})};
  })[0];
}

Distinct unique(Expr x, int64_t axis, bool sorted) {
  GraphBuilder &graph = x.graph();
  Extents axisFirst = hir::axisRange(0, x.rank());
  std::rotate(axisFirst.begin(), axisFirst.begin() + x.axis(axis),
              axisFirst.begin() + x.axis(axis) + 1);
  Expr rows = flattenFrom(transpose(x, axisFirst), 1), order = sortRows(rows);
  auto rowsAt = [&](Expr indices) {
    return gather(rows, {unsqueeze(indices, {1}), indicesAlong(rows, 1)});
  };

  // In sorted order, a run of equal rows starts where one differs from the one before.
  Expr place = indicesAlong(order, 0);
  Expr differs = notEqual(rowsAt(order), rowsAt(gather(order, {place - 1})));
  Expr startsRun = squeeze(reduce(ReduceKind::Max, differs, {1}), {1}) | equal(place, 0);
  Expr run = scan(ReduceKind::Sum, convert(startsRun, ElementType::I64), 0) - 1;

  Distinct result;
  result.firsts = gather(order, {flatNonZero(startsRun)});
  result.inverse = scatter(zeros(graph, order.dim(0)), {order}, run);
  if (!sorted) {
    Expr byFirst = argSort(result.firsts, 0);
    result.firsts = gather(result.firsts, {byFirst});
    result.inverse = gather(argSort(byFirst, 0), {result.inverse});
  }
  result.values = take(x, result.firsts, axis);
  result.counts =
      scatter(zeros(graph, result.firsts.dim(0)), {result.inverse}, graph.size(1), ReduceKind::Sum);
  return result;
}

/// The intersection over union of each box with the one that `picks` names for its class.
/// `edges` are the low and the high edge on each axis, and then the area.
static Expr overlapWith(const Exprs &edges, Expr picks) {
  auto picked = [&](Expr edge) { return takeAlongAxis(edge, picks, 2); };
  auto shared = [&](Expr low, Expr high) {
    return maximum(minimum(high, picked(high)) - maximum(low, picked(low)), 0);
  };
  Expr intersection = shared(edges[0], edges[1]) * shared(edges[2], edges[3]);
  return intersection / (edges[4] + picked(edges[4]) - intersection);
}

/// The edges of the boxes that `order` names, each in its shape.
static Exprs edgesOf(Expr boxes, Expr order) {
  auto coordinate = [&](int64_t index) {
    return gather(boxes, {indicesAlong(order, 0), order, boxes.graph().size(index)});
  };
  Exprs edges;
  for (int64_t axis : {0, 1}) {
    Expr first = coordinate(axis), second = coordinate(axis + 2);
    edges.insert(edges.end(), {minimum(first, second), maximum(first, second)});
  }
  edges.push_back((edges[1] - edges[0]) * (edges[3] - edges[2]));
  return edges;
}

Expr suppressNonMaxima(Expr boxes, Expr scores, Expr overlap, Expr least, Expr most) {
  GraphBuilder &graph = boxes.graph();
  if (scores.rank() != 3)
    fail("expected scores for batches, classes and boxes, but found ", bracketed(scores.shape()));
  Dim steps = scores.dim(2);
  boxes = conform(boxes, {scores.dim(0), steps, 4});

  // Only as many boxes take part as the fullest class has, best first.
  Expr isAlive = least ? greater(scores, reshape(least, {})) : equal(scores, scores);
  Expr fullest = reduce(ReduceKind::Max, sum(convert(isAlive, ElementType::I64), {2}), {0, 1});
  Dim count = runtimeSize(maximum(fullest, 0), steps);
  Expr order = topK(where(isAlive, scores, -HUGE_VAL), count, 2, /*largest=*/true).second;
  isAlive = takeAlongAxis(isAlive, order, 2);
  Exprs edges = edgesOf(boxes, order);

  most = most ? reshape(most, {}) : graph.size(steps);
  if (hir::getDims(most.value()) && most.asSize().constant().value_or(0) < INT32_MAX)
    steps = min(steps, max(most.asSize(), 0));
  auto continues = [&](Expr alive, Expr done) {
    return reshape(reduce(ReduceKind::Max, alive, {0, 1, 2}), {}) & less(done, most);
  };

  // Each step picks the best live box of every class, and drops those that it overlaps.
  Loop header{.limit = steps,
              .conditional = true,
              .carried = {continues(isAlive, graph.size(0)), isAlive, graph.size(0)}};
  Exprs results = loop(graph, header, [&](const Exprs &carried) -> Exprs {
    Expr alive = carried[1], done = carried[2] + 1, box = indicesAlong(alive, 2);
    Expr pick = reduce(ReduceKind::Min, where(alive, box, count), {2});
    Expr isFound = less(pick, count);
    pick = where(isFound, pick, 0);
    Expr isDropped = greater(overlapWith(edges, pick), reshape(overlap, {})) | equal(box, pick);
    alive = alive & unary(UnaryKind::Not, isDropped);
    return {continues(alive, done), alive, done, squeeze(isFound, {2}),
            squeeze(takeAlongAxis(order, pick, 2), {2})};
  });

  Expr found = nonZero(transpose(results[3], {1, 2, 0}));
  auto column = [&](int64_t index) { return narrow(found, 1, index, 1); };
  return concat({column(0), column(1), gather(results[4], {column(2), column(0), column(1)})}, 1);
}

} // namespace itc::frontend
