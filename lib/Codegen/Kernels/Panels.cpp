//===- Panels.cpp - Laying out the right-hand side of a product -----------===//

#include "Panels.h"

#include "Dots.h"
#include "itc/Numerics/Pairs.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;

int64_t codegen::chooseTileVectors(const Target &target, int64_t columns) {
  // A panel costs its vectors, and about half of one more to broadcast the inputs.
  auto cost = [&](int64_t vectors) {
    return llvm::divideCeilSigned(columns, vectors * target.lanes) * (2 * vectors + 1);
  };
  return std::ranges::min(axisRange(1, mostTileVectors(target) + 1), {}, cost);
}

void codegen::withPiecesOfPanel(Emitter &emit, Expr column, const Dim &columns, int64_t width,
                                function_ref<void(ArrayRef<Piece>)> body) {
  auto emitFirst = [&](Expr count) {
    SmallVector<Piece> pieces;
    for (int64_t offset = 0; offset < width; offset += pieces.back().lanes.width)
      pieces.push_back(
          {offset, emit.firstLanes(count - offset, llvm::bit_floor<uint64_t>(width - offset))});
    body(pieces);
  };
  Expr whole = emit.index(width);
  Expr left = columns.divideExactly(width) ? whole : emit.size(columns) - column;
  if (emit.target.hasMasks)
    emitFirst(left);
  else
    emit.when(left >= width, [&] { emitFirst(whole); }, [&] { emitFirst(left); });
}

static NarrowSums chooseNarrowSums(std::span<const int8_t> weights, int64_t depth) {
  // Larger weights make runs too short to repay the widening after each.
  constexpr int64_t mostMeanForRuns = 14;
  if (!pairsFit(weights, depth))
    return NarrowSums::None;
  int64_t magnitude = 0;
  for (int8_t weight : weights)
    magnitude += std::abs(weight);
  return magnitude <= mostMeanForRuns * std::ssize(weights) ? NarrowSums::Runs : NarrowSums::Pairs;
}

PanelLayout::PanelLayout(const Target &target, mir::WeightOp weight, bool integer, int64_t groups,
                         int64_t depth)
    : groups(groups), columns(weight.getExtents().front() / groups),
      taps(weight.getSize() / (groups * columns * depth)), depth(depth) {
  tile = {integer, weight.getType().getHostType(), chooseTileVectors(target, columns)};
  width = tile.vectors * target.lanes;
  if (integer && taps * depth > mostIntegerDepth)
    fail("the weight '", weight.getName().str(), "' sums ", taps * depth,
         " bytes, but 32 bits hold only ", mostIntegerDepth);
  if (integer && target.dot == DotKind::SaturatingPairs)
    tile.narrow = chooseNarrowSums(weight.getTensor().values<int8_t>(), depth);
}

/// Packs the row of the weight at `source` into the lane of a panel at `lane`.
static void packColumn(Emitter &emit, const PanelLayout &layout, const Pointer &source,
                       const Pointer &lane) {
  int64_t group = layout.tile.depthPerStep();
  emit.loop(0, layout.taps, 1, [&](Expr tap) {
    emit.strips(emit.index(layout.depth), group, [&](Expr at, Lanes lanes) {
      emit.store(emit.load(source + (tap * layout.depth + at), lanes),
                 lane + (tap * (layout.steps() * group) + at) * layout.width, {group});
    });
  });
}

static Expr sumOfColumn(Emitter &emit, const PanelLayout &layout, const Pointer &source) {
  int64_t width = emit.target.lanes;
  Expr sums = emit.strips(
      emit.index(layout.taps * layout.depth), width, emit.splat(0, width, emit.getI32Type()),
      [&](Expr at, Lanes lanes, Expr sofar) {
        return sofar + emit.load(source + at, lanes).convert<arith::ExtSIOp>(emit.getI32Type());
      });
  return emit.reduceLanes(vector::CombiningKind::ADD, sums);
}

/// Cuts each tap of a packed panel into the longest runs that 16 bits can sum: in each lane,
/// the weights of one sign add up to at most `pairLimit`.
static void findRuns(Emitter &emit, const PanelLayout &layout, const Pointer &panel) {
  Expr none = emit.splat(0, 2 * layout.width, emit.getI16Type());
  ExprList start{emit.index(-1), emit.index(0), none, none};
  emit.loop(0, layout.taps * layout.steps(), 1, start, [&](Expr step, Exprs run) {
    Expr weights = emit.load(panel + step * layout.stepBytes(), {layout.stepBytes()})
                       .convert<arith::ExtSIOp>(emit.getI16Type());
    Expr above = addNeighbours(emit, max(weights, 0));
    Expr below = above - addNeighbours(emit, weights);
    Expr largest =
        emit.reduceLanes(vector::CombiningKind::MAXSI, max(run[2] + above, run[3] + below));
    Expr isNew = (largest > pairLimit) | equal(run[1], UINT8_MAX) |
                 equal(emit.divide(step, layout.steps()).second, 0);
    Expr number = select(isNew, run[0] + 1, run[0]), length = select(isNew, 1, run[1] + 1);
    emit.store(length.convert<arith::TruncIOp>(emit.getI8Type()),
               panel + (number + layout.runsOffset()));
    return ExprList{number, length, select(isNew, none, run[2]) + above,
                    select(isNew, none, run[3]) + below};
  });
}

Pointer codegen::residentPanels(KernelEmitter &kernel, mir::WeightOp weight,
                                const PanelLayout &layout) {
  Emitter emit(kernel.getContext(), kernel.target, {kernel.pointerType(), kernel.pointerType()});
  Type element = weight.getType().getElementType();
  emit.loop(0, layout.groups * layout.columns, 1, [&](Expr row) {
    auto [group, column] = emit.divide(row, layout.columns);
    auto [panel, lane] = emit.divide(column, layout.width);
    Pointer source = emit.pointer(emit.parameter(0), element) + row * (layout.taps * layout.depth);
    Pointer start = emit.pointer(emit.parameter(1), emit.getI8Type()) +
                    (group * layout.panelsPerGroup() + panel) * layout.panelBytes();
    packColumn(emit, layout, source, start.as(element) + lane * layout.tile.depthPerStep());
    if (layout.tile.integer)
      emit.store(sumOfColumn(emit, layout, source),
                 (start + layout.sumsOffset()).as(emit.getI32Type()) + lane);
  });
  int64_t bytes = layout.groups * layout.panelsPerGroup() * layout.panelBytes();
  if (layout.tile.narrow == NarrowSums::Runs)
    emit.loop(0, bytes, layout.panelBytes(), [&](Expr offset) {
      findRuns(emit, layout, emit.pointer(emit.parameter(1), emit.getI8Type()) + offset);
    });
  return kernel.resident(
      kernel.image.addResident(Constant::of(weight), kernel.image.addFunction("pack", emit), bytes),
      kernel.getI8Type());
}

/// Transposes a square of vectors by interleaving its halves once for each bit of its size.
static ExprList transpose(Emitter &emit, ExprList vectors) {
  int64_t size = std::ssize(vectors);
  auto picks = [&](int64_t from) {
    return llvm::map_to_vector(llvm::seq(size),
                               [&](int64_t lane) { return from + lane / 2 + lane % 2 * size; });
  };
  for (int64_t round = 1; round < size; round *= 2) {
    ExprList next;
    for (int64_t row = 0; row < size / 2; ++row)
      for (int64_t from : {int64_t(0), size / 2})
        next.push_back(emit.shuffle(vectors[row], vectors[row + size / 2], picks(from)));
    vectors = next;
  }
  return vectors;
}

void codegen::packMatrix(Emitter &emit, const Pointer &source, const Dim &rowStride,
                         const Dim &columnStride, Expr rows, Expr columns,
                         const Pointer &destination, Expr stride) {
  int64_t width = emit.target.lanes;
  if (rowStride != 1) {
    emit.loop(0, rows, 1, [&](Expr row) {
      emit.strips(columns, width, [&](Expr column, Lanes lanes) {
        Pointer from = source + (row * emit.size(rowStride) + column * emit.size(columnStride));
        emit.store(emit.load(from, lanes, columnStride), destination + (row * stride + column),
                   {width});
      });
    });
    return;
  }
  emit.loop(0, columns, width, [&](Expr column) {
    emit.strips(rows, width, [&](Expr row, Lanes lanes) {
      ExprList square;
      for (int64_t next = 0; next < width; ++next)
        square.push_back(emit.load(
            source + (min(column + next, columns - 1) * emit.size(columnStride) + row), lanes));
      for (auto [next, vector] : llvm::enumerate(transpose(emit, square)))
        emit.store(vector, destination + ((row + next) * stride + column), {width});
    });
  });
}
