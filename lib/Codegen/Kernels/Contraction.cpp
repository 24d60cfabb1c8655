//===- Contraction.cpp - Matrix products and convolutions -----------------===//
//
// A task multiplies a block of rows by one panel. The block stays in the second-level
// cache while the panels pass by, and the tiles of one panel fetch the next.
//
//===----------------------------------------------------------------------===//

#include "MapEvaluator.h"
#include "Panels.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;
using namespace itc::mir;

/// Rows in a block: few enough for the cache, and for each thread to have several tasks.
static Dim chooseBlockRows(const Target &target, const Dim &rows, int64_t rowBytes,
                           const Dim &panels) {
  int64_t most = std::clamp<int64_t>(blockBytes(target) / std::max<int64_t>(rowBytes, 1),
                                     8 * tileRows, 44 * tileRows);
  Dim forThreads = itc::min(ceilDiv(threadCount() * 4, panels), floorDiv(rows, 4 * tileRows));
  Dim blocks = itc::max(itc::max(ceilDiv(rows, most), forThreads), 1);
  return itc::max(ceilDiv(rows, blocks * tileRows), 1) * tileRows;
}

/// Runs the epilogue on a tile's `rows` rows of sums, which `sumsOf` loads.
static void finishTile(KernelEmitter &emit, Step step, Expr firstRow, Expr rows, Expr firstColumn,
                       ArrayRef<Piece> pieces, function_ref<Expr(Expr row, const Piece &)> sumsOf) {
  int64_t last = typeOf(step.op->getResult(0)).getRank() - 1;
  emit.loop(0, rows, 1, [&](Expr row) {
    for (const Piece &piece : pieces)
      emitEpilogue(emit, step.op, step.epilogue,
                   {{{axisRange(0, last), firstRow + row}, {{last}, firstColumn + piece.offset}},
                    piece.lanes},
                   sumsOf(row, piece));
  });
}

namespace {
/// Where a layer's inputs lie.
struct Operand {
  /// The first input of each row of the result.
  Layout rows;
  /// Each run of contiguous inputs, from the row's first.
  Layout taps;
  int64_t groups;
  int64_t depth;
  int64_t zeroPoint;
};
} // namespace

static void emitLayer(KernelEmitter &emit, LayerOpInterface layer, MapOp epilogue,
                      const Operand &operand) {
  WeightOp weight = emit.image.weightOf(layer);
  ElementType inputType = typeOf(layer.getInput()).getHostType();
  PanelLayout layout(emit.target, weight, inputType == ElementType::U8, operand.groups,
                     operand.depth);
  int64_t groupChannels = weight.getExtents().back();
  int64_t panels = layout.groups * layout.panelsPerGroup();
  Dim rows = product(operand.rows.sizes);
  Dim blockRows = chooseBlockRows(emit.target, rows, groupChannels * byteWidth(inputType), panels);

  ExprList task = emit.tasks({ceilDiv(rows, blockRows), layout.groups, layout.panelsPerGroup()});
  Expr begin = task[0] * emit.size(blockRows);
  Expr end = min(begin + emit.size(blockRows), emit.size(rows));
  Expr panelNumber = task[1] * layout.panelsPerGroup() + task[2];
  Pointer allPanels = residentPanels(emit, weight, layout);
  Expr column = task[2] * layout.width;

  TileCall call{.input = emit.buffer(layer.getInput()).data + task[1] * groupChannels,
                .rowOffsets = emit.stack(emit.getI64Type(), tileRows),
                .tapOffsets = emit.stack(emit.getI64Type(), layout.taps),
                .taps = layout.taps,
                .steps = layout.steps(),
                .panel = allPanels + panelNumber * layout.panelBytes(),
                .panelStride = layout.stepBytes(),
                .sums =
                    emit.stack(layout.tile.integer ? Type(emit.getI32Type()) : emit.getF32Type(),
                               tileRows * layout.width),
                .sumStride = layout.width};
  emit.loop(0, layout.taps, 1, [&](Expr tap) {
    emit.store(emit.offsetOf(operand.taps, axisRange(0, operand.taps.rank()), tap),
               call.tapOffsets + tap);
  });

  // Each tile fetches its share of the next panel.
  Expr tiles = (end - begin + (tileRows - 1)) / tileRows;
  call.upcomingStride = shareOfPrefetch(emit, layout.tile, tiles);
  Pointer nextPanel = allPanels + emit.divide(panelNumber + 1, panels).second * layout.panelBytes();

  emit.loop(0, tiles, 1, [&](Expr tile) {
    Expr first = begin + tile * tileRows;
    call.rows = min(end - first, tileRows);
    call.upcoming = nextPanel + tile * call.upcomingStride * (layout.taps * layout.steps());
    emit.loop(0, tileRows, 1, [&](Expr row) {
      emit.store(emit.offsetOf(operand.rows, axisRange(0, operand.rows.rank()), first + row),
                 call.rowOffsets + row);
    });
    callTile(emit, layout.tile, call);

    withPiecesOfPanel(emit, column, layout.columns, layout.width, [&](ArrayRef<Piece> pieces) {
      // What the zero point adds to each sum, by the piece's offset.
      DenseMap<int64_t, Expr> excess;
      Pointer totals = (call.panel + layout.sumsOffset()).as(emit.getI32Type());
      for (auto [offset, lanes] : pieces)
        excess[offset] = layout.tile.integer ? emit.load(totals + offset, {lanes.width}) *
                                                   (operand.zeroPoint - inputShift(emit.target))
                                             : Expr(0);
      finishTile(emit, {layer, epilogue}, first, call.rows, task[1] * layout.columns + column,
                 pieces, [&](Expr row, const Piece &piece) {
                   Pointer sums = call.sums + (row * layout.width + piece.offset);
                   return emit.toFloat(emit.load(sums, {piece.lanes.width}) - excess[piece.offset]);
                 });
    });
  });
}

/// `layout` without its last axis.
static Layout rowsOf(const Layout &layout) {
  return {{layout.sizes.begin(), layout.sizes.end() - 1},
          {layout.strides.begin(), layout.strides.end() - 1}};
}

void codegen::emitMatMul(KernelEmitter &emit, MatMulOp op, MapOp epilogue) {
  emitLayer(emit, op, epilogue,
            {.rows = rowsOf(emit.layoutOf(op.getInput())),
             .groups = 1,
             .depth = emit.image.weightOf(op).getExtents().back(),
             .zeroPoint = static_cast<int64_t>(op.getZeroPoint())});
}

void codegen::emitConv(KernelEmitter &emit, ConvOp op, MapOp epilogue) {
  Extents weight = emit.image.weightOf(op).getExtents();
  Layout input = emit.layoutOf(op.getInput());
  int64_t depth = op.getRunLength(weight);
  Shape rowStrides = input.strides;
  Shape tapSizes, tapStrides;
  for (size_t axis = 1; axis + 1 < weight.size(); ++axis) {
    rowStrides[axis] = rowStrides[axis] * op.getStrides()[axis - 1];
    tapSizes.emplace_back(weight[axis]);
    tapStrides.push_back(input.strides[axis] * op.getDilations()[axis - 1]);
  }
  if (depth != weight.back())
    tapSizes.back() = 1;
  emitLayer(emit, op, epilogue,
            {rowsOf({shapeOf(op), rowStrides}),
             {tapSizes, tapStrides},
             static_cast<int64_t>(op.getGroups()),
             depth,
             static_cast<int64_t>(op.getZeroPoint())});
}

void codegen::emitBatchMatMul(KernelEmitter &emit, BatchMatMulOp op, MapOp epilogue) {
  Buffer lhs = emit.buffer(op.getLhs());
  Buffer rhs = emit.buffer(op.getRhs());
  int64_t rowAxis = lhs.layout.rank() - 2;
  const Dim &rows = lhs.layout.sizes[rowAxis], &depth = lhs.layout.sizes.back(),
            &columns = rhs.layout.sizes.back();
  Dim batches = product(ArrayRef(lhs.layout.sizes).drop_back(2));
  TileKind tile{.vectors = chooseTileVectors(emit.target,
                                             std::max<int64_t>(columns.estimate(/*size=*/128), 1))};
  int64_t width = tile.vectors * emit.target.lanes;
  Dim panels = ceilDiv(columns, width);
  Dim blockRows = chooseBlockRows(emit.target, rows, depth.estimate() * byteWidth(ElementType::F32),
                                  itc::max(batches * panels, 1));

  ExprList task = emit.tasks({batches, ceilDiv(rows, blockRows), panels});
  Expr column = task[2] * width;
  Expr valid =
      columns.divideExactly(width) ? emit.index(width) : min(emit.size(columns) - column, width);
  Pointer panel = emit.scratch(roundUp(depth, emit.target.lanes) * width);
  Pointer source = rhs.data + (emit.offsetOf(rhs.layout, axisRange(0, rowAxis), task[0]) +
                               column * emit.size(rhs.layout.strides.back()));
  packMatrix(emit, source, rhs.layout.strides[rowAxis], rhs.layout.strides.back(), emit.size(depth),
             valid, panel, emit.index(width));

  Expr begin = task[1] * emit.size(blockRows);
  Expr end = min(begin + emit.size(blockRows), emit.size(rows));
  Pointer input = lhs.data + emit.offsetOf(lhs.layout, axisRange(0, rowAxis), task[0]);
  Pointer sums = emit.stack(emit.getF32Type(), tileRows * width);
  emit.loop(begin, end, tileRows, [&](Expr first) {
    Expr count = min(end - first, tileRows);
    multiplyMatrices(emit, tile, count,
                     {input + first * emit.size(lhs.layout.strides[rowAxis]),
                      emit.size(lhs.layout.strides[rowAxis])},
                     emit.size(depth), {panel, width}, {sums, width});
    withPiecesOfPanel(emit, column, columns, width, [&](ArrayRef<Piece> pieces) {
      finishTile(emit, {op, epilogue}, task[0] * emit.size(rows) + first, count, column, pieces,
                 [&](Expr row, const Piece &piece) {
                   return emit.load(sums + (row * width + piece.offset), {piece.lanes.width});
                 });
    });
  });
}
