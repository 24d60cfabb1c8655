//===- Panels.cpp - Laying out the right-hand side of a product -----------===//

#include "Panels.h"

#include "itc/Numerics/Pairs.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;

int64_t codegen::chooseTileVectors(const Target &target, int64_t columns, int64_t mostRows) {
  // A panel costs its vectors, and about half of one more to broadcast the inputs.
  auto cost = [&](int64_t vectors) {
    return llvm::divideCeilSigned(columns, vectors * target.lanes) * (2 * vectors + 1);
  };
  int64_t most = mostRows <= fewRows ? fewRowsVectors : mostTileVectors(target);
  return std::ranges::min(axisRange(1, most + 1), {}, cost);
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
    emit.when(
        left >= width, [&] { emitFirst(whole); },
        [&] { emitFirst(emit.size(columns - floorDiv(columns, width) * width)); });
}

static NarrowSums chooseNarrowSums(std::span<const int8_t> weights, int64_t depth,
                                   int64_t mostRows) {
  if (!pairsFit(weights, depth))
    return NarrowSums::None;
  return mostRows > fewRows && suitRuns(weights) ? NarrowSums::Runs : NarrowSums::Pairs;
}

PanelLayout::PanelLayout(const Target &target, mir::WeightOp weight, ElementType inputs,
                         const Dim &rows, int64_t groups, int64_t depth)
    : groups(groups), columns(weight.getExtents().front() / groups),
      taps(weight.getSize() / (groups * columns * depth)), depth(depth) {
  bool hasBytes = inputs == ElementType::U8;
  tile = {.integer = !isFloat(inputs),
          .weights = inputs == ElementType::I16 ? inputs : weight.getType().getHostType(),
          .mostRows = rows.constant().value_or(tileRows) <= fewRows ? fewRows : tileRows};
  tile.vectors = chooseTileVectors(target, columns, tile.mostRows);
  width = tile.vectors * target.lanes;
  if (hasBytes && taps * depth > mostIntegerDepth)
    fail("the weight '", weight.getName().str(), "' sums ", taps * depth,
         " bytes, but 32 bits hold only ", mostIntegerDepth);
  if (hasBytes && target.dot == DotKind::SaturatingPairs)
    tile.narrow = chooseNarrowSums(weight.getTensor().values<int8_t>(), depth, tile.mostRows);
}

/// Packs the row of the weight at `source` into the lane of a panel at `lane`.
static void packColumn(Emitter &emit, const PanelLayout &layout, const Pointer &source,
                       const Pointer &lane) {
  int64_t group = layout.tile.depthPerStep();
  emit.loop(0, layout.taps, 1, [&](Expr tap) {
    emit.strips(emit.index(layout.depth), group, [&](Expr at, Lanes lanes) {
      emit.store(emit.load(source + (tap * layout.depth + at), lanes)
                     .convert<arith::ExtSIOp>(lane.element),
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
    Type packed = hir::toMLIRType(emit.getContext(), layout.tile.weights);
    packColumn(emit, layout, source, start.as(packed) + lane * layout.tile.depthPerStep());
    if (layout.tile.integer)
      emit.store(sumOfColumn(emit, layout, source),
                 (start + layout.sumsOffset()).as(emit.getI32Type()) + lane);
  });
  int64_t bytes = layout.groups * layout.panelsPerGroup() * layout.panelBytes();
  if (layout.tile.narrow == NarrowSums::Runs)
    emit.loop(0, bytes, layout.panelBytes(), [&](Expr offset) {
      Pointer panel = emit.pointer(emit.parameter(1), emit.getI8Type()) + offset;
      RunTable(panel + layout.runsOffset(), layout.width).fill(panel, layout.taps, layout.steps());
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
