//===- Map.cpp - Vectorized loop nests for mir.map ------------------------===//
//
// The domain's axes fall into *rows*, the axis that is reduced, and *columns*, which
// the lanes run along. Each reduction is a pass of its own over the reduced axis,
// which computes again whatever it needs: a row is in the cache by then.
//
//===----------------------------------------------------------------------===//

#include "MapEvaluator.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;
using namespace itc::mir;

/// A task covers about this many points: a few microseconds of work, against a
/// fraction of one to hand it to another thread.
static constexpr int64_t pointsPerTask = 8192;

namespace {
class MapKernel {
public:
  MapKernel(KernelEmitter &emit, MapOp map);
  void emitBody();

private:
  /// Visits the reduced axis with `body`, which updates a vector.
  using Sweep = function_ref<Expr(Expr initial, function_ref<Expr(const Points &, Expr)> body)>;

  SmallVector<int64_t> longestRunBefore(int64_t end);
  bool canInterleave();
  Dim extentOf(ArrayRef<int64_t> axes) { return product(permuted(domain, axes)); }

  void emitPasses(const Points &first, Sweep sweep);
  void emitInterleaved(const Points &points);
  void emitColumns(const Points &points);

  KernelEmitter &emit;
  MapOp map;
  const Shape &domain;
  int64_t rank;
  std::optional<int64_t> reduced;
  /// Whether the lanes run along the reduced axis itself.
  bool acrossLanes = false;
  /// Whether the last axis is a few channels, which are computed as a vector each and
  /// then woven together. This is how an image gets its channels last.
  bool interleaved = false;
  SmallVector<int64_t> rowAxes, columnAxes;
};
} // namespace

MapKernel::MapKernel(KernelEmitter &emit, MapOp map)
    : emit(emit), map(map), domain(map.getShape()), rank(std::ssize(domain)),
      reduced(map.getAxis()) {
  acrossLanes = reduced && extentOf(axisRange(*reduced + 1, rank)) == 1;
  columnAxes = acrossLanes ? axisRange(*reduced, rank) : longestRunBefore(rank);
  interleaved = canInterleave();
  if (interleaved)
    columnAxes = longestRunBefore(rank - 1);
  rowAxes = axisRange(0, columnAxes.empty() ? 0 : columnAxes.front());
  llvm::erase(rowAxes, reduced);
}

/// The most axes before `end` that all the map's accesses step through evenly.
SmallVector<int64_t> MapKernel::longestRunBefore(int64_t end) {
  SmallVector<Layout> layouts;
  for (Value tensor : llvm::concat<Value>(map.getInputs(), map.getResults()))
    layouts.push_back(emit.layoutOf(tensor).broadcast(domain));
  for (IndexOp index : map.getOps<IndexOp>())
    layouts.push_back(positionAlong(domain, index.getAxisAttr().getInt()));
  int64_t begin = end;
  auto merges = [&](const Layout &layout) {
    return layout.mergedStride(axisRange(begin - 1, end)).has_value();
  };
  while (begin > reduced.value_or(-1) + 1 && llvm::all_of(layouts, merges))
    --begin;
  return axisRange(begin, end);
}

bool MapKernel::canInterleave() {
  constexpr int64_t mostChannels = 4;
  if (reduced || rank < 2 || columnAxes.size() != 1 || domain.back().constant().value_or(0) < 2 ||
      domain.back().constant() > mostChannels)
    return false;
  return llvm::all_of(map.getResults(), [&](Value result) {
    return emit.layoutOf(result).mergedStride({rank - 2, rank - 1}) == 1;
  });
}

void MapKernel::emitPasses(const Points &first, Sweep sweep) {
  int64_t width = first.lanes.width;
  MapEvaluator::Bindings totals;
  for (ReduceOp op : map.getOps<ReduceOp>()) {
    Expr identity = identityOf(emit, op.getKind(), VectorType::get(width, op.getType()));
    Expr total = sweep(identity, [&](const Points &points, Expr sofar) -> Expr {
      Expr value =
          emit.splat(MapEvaluator(emit, map, points, totals).evaluate(op.getInput()), width);
      if (acrossLanes && points.lanes.mask)
        value = select({emit, points.lanes.mask}, value, identity);
      return {emit, vector::makeArithReduction(emit, emit.getLoc(), op.getKind(), value, sofar)};
    });
    totals[op] = acrossLanes ? emit.reduceLanes(op.getKind(), total) : total;
  }

  SmallVector<OpResult> whole;
  for (OpResult result : map.getResults()) {
    if (shapeOf(result) == domain)
      whole.push_back(result);
    else
      MapEvaluator(emit, map, first, totals).store(result);
  }
  sweep(emit.index(0), [&](const Points &points, Expr unused) {
    MapEvaluator evaluator(emit, map, points, totals);
    for (OpResult result : whole)
      evaluator.store(result);
    return unused;
  });
}

void MapKernel::emitInterleaved(const Points &points) {
  int64_t channels = domain.back().estimate();
  int64_t width = points.lanes.width;
  auto weave = [&](function_ref<Expr(int64_t)> channel) {
    Expr joined = channel(0);
    for (int64_t next = 1; next < channels; ++next)
      joined = emit.shuffle(joined, channel(next), axisRange(0, (next + 1) * width));
    return emit.shuffle(joined, joined,
                        llvm::map_to_vector(llvm::seq(channels * width), [&](int64_t lane) {
                          return lane % channels * width + lane / channels;
                        }));
  };
  Lanes lanes{channels * width};
  if (points.lanes.mask)
    lanes.mask = weave([&](int64_t) { return Expr(emit, points.lanes.mask); });
  for (auto [result, yielded] : llvm::zip(map.getResults(), map.getYielded())) {
    Expr woven = weave([&](int64_t channel) {
      Points shifted = points;
      shifted.coordinates.insert(shifted.coordinates.begin(), {{rank - 1}, channel});
      return emit.splat(MapEvaluator(emit, map, shifted).evaluate(yielded), width);
    });
    Buffer output = emit.buffer(result);
    emit.store(woven, output.data + points.offsetIn(emit, output.layout), lanes);
  }
}

/// Emits one vector of columns, each lane of which is reduced by itself.
void MapKernel::emitColumns(const Points &points) {
  if (interleaved) {
    emitInterleaved(points);
    return;
  }
  emitPasses(points, [&](Expr initial, function_ref<Expr(const Points &, Expr)> body) {
    if (!reduced)
      return body(points, initial);
    return emit.loop(0, emit.size(domain[*reduced]), 1, initial, [&](Expr position, Exprs carried) {
      Points moved = points;
      moved.coordinates.insert(moved.coordinates.begin(), {{*reduced}, position});
      return ExprList{body(moved, carried[0])};
    })[0];
  });
}

void MapKernel::emitBody() {
  Dim rows = extentOf(rowAxes);
  Dim columns = extentOf(columnAxes);
  Dim depth = reduced && !acrossLanes ? domain[*reduced] : interleaved ? domain.back() : 1;

  // Several registers at once hide the latency of a reduction.
  int64_t width = emit.target.lanes * (reduced ? emit.target.registers / 8 : interleaved ? 1 : 2);
  while (width > emit.target.lanes && !columns.divideExactly(width))
    width /= 2;
  int64_t columnsPerTask = llvm::alignTo(
      std::max<int64_t>(pointsPerTask / std::max<int64_t>(depth.estimate(), 1), 1), width);
  bool splitsColumns = !acrossLanes && columns.constant().value_or(INT64_MAX) > columnsPerTask;
  Dim rowsPerTask = itc::max(floorDiv(pointsPerTask, itc::max(columns * depth, 1)), 1);
  // An empty domain may still have reductions to store.
  Dim columnTasks = splitsColumns ? ceilDiv(columns, columnsPerTask) : 1;
  ExprList task = emit.tasks({ceilDiv(rows, rowsPerTask), columnTasks});

  Expr firstRow = task[0] * emit.size(rowsPerTask);
  Expr firstColumn = task[1] * columnsPerTask;
  Expr length =
      splitsColumns ? min(emit.size(columns) - firstColumn, columnsPerTask) : emit.size(columns);
  emit.loop(firstRow, min(firstRow + emit.size(rowsPerTask), emit.size(rows)), 1, [&](Expr row) {
    auto pointsAt = [&](Expr column, Lanes lanes) {
      return Points{{{rowAxes, row}, {columnAxes, firstColumn + column}}, lanes};
    };
    if (!acrossLanes) {
      emit.strips(length, width,
                  [&](Expr column, Lanes lanes) { emitColumns(pointsAt(column, lanes)); });
      return;
    }
    emitPasses(pointsAt(0, emit.firstLanes(1, width)),
               [&](Expr initial, function_ref<Expr(const Points &, Expr)> body) {
                 return emit.strips(length, width, initial,
                                    [&](Expr column, Lanes lanes, Expr carried) {
                                      return body(pointsAt(column, lanes), carried);
                                    });
               });
  });
}

void codegen::emitMap(KernelEmitter &emit, MapOp op) { MapKernel(emit, op).emitBody(); }
