//===- Contraction.cpp - Matrix products and convolutions -----------------===//
//
// A task multiplies a block of rows by a few panels. The block stays in the second-level
// cache while the panels pass by, and the tiles of one panel fetch the next.
//
//===----------------------------------------------------------------------===//

#include "Epilogue.h"
#include "Panels.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;
using namespace itc::mir;

static constexpr int64_t mostBlockRows = 44 * tileRows;

/// Rows in a block: few enough for the cache, and for each thread to have several tasks.
static Dim chooseBlockRows(const Target &target, const Dim &rows, int64_t rowBytes,
                           const Dim &panels) {
  int64_t most = std::clamp<int64_t>(blockBytes(target) / std::max<int64_t>(rowBytes, 1),
                                     8 * tileRows, mostBlockRows);
  Dim forThreads = itc::min(ceilDiv(threadCount() * 4, panels), floorDiv(rows, 4 * tileRows));
  Dim blocks = itc::max(itc::max(ceilDiv(rows, most), forThreads), 1);
  return itc::max(ceilDiv(rows, blocks * tileRows), 1) * tileRows;
}

/// Panels in a task: enough to repay its setting up, as long as each thread has several tasks.
static Dim chooseTaskPanels(int64_t panels, const Dim &blocks, const Dim &tileSteps) {
  constexpr int64_t enoughTileSteps = 4096;
  return itc::min(ceilDiv(enoughTileSteps, itc::max(tileSteps, 1)),
                  ceilDiv(panels, ceilDiv(threadCount() * 4, itc::max(blocks, 1))));
}

namespace {
/// The epilogue on each piece of a panel.
class PanelEpilogue {
public:
  PanelEpilogue(KernelEmitter &emit, const Step &step, Expr column, ArrayRef<Piece> pieces,
                RowBlock *block = nullptr)
      : emit(emit), rowAxes(axisRange(0, typeOf(step.op->getResult(0)).getRank() - 1)),
        block(block) {
    for (const Piece &piece : pieces)
      epilogues.emplace_back(emit, step, column + piece.offset, piece.lanes);
  }

  /// Takes a tile's rows of sums, which `sumsOf` loads for a piece by its number.
  void finish(Expr firstRow, Expr rows,
              function_ref<ExprList(Expr row, size_t piece)> sumsOf) const {
    emit.loop(0, rows, 1, [&](Expr row) {
      for (auto [piece, epilogue] : llvm::enumerate(epilogues))
        epilogue.finish({{rowAxes, firstRow + row, block}}, sumsOf(row, piece));
    });
  }

private:
  KernelEmitter &emit;
  SmallVector<int64_t> rowAxes;
  RowBlock *block;
  std::vector<Epilogue> epilogues;
};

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

/// One layer's part in a task.
class Product {
public:
  Product(KernelEmitter &emit, LayerOpInterface layer);

  /// The bytes of input that a row adds to those of its neighbour.
  int64_t rowBytes() { return groupChannels * byteWidth(typeOf(layer.getInput()).getHostType()); }
  int64_t steps() const { return layout.taps * layout.steps(); }
  /// Sets up for a block of so many tiles, and then for one panel after another.
  void startBlock(RowBlock &block, Expr group, Expr tiles);
  void startPanel(Expr number);
  void multiply(Expr tile, Expr rows);
  /// What the zero point adds to each sum of a piece.
  Expr excessOf(const Piece &piece) const;
  Expr sumsOf(Expr row, const Piece &piece) const {
    return emit.load(call.sums + (row * layout.width + piece.offset), {piece.lanes.width});
  }

private:
  KernelEmitter &emit;
  LayerOpInterface layer;
  WeightOp weight;
  Operand operand;
  int64_t groupChannels;
  TileCall call;
  Pointer allPanels, nextPanel, rowOffsets;

public:
  const PanelLayout layout;
};
} // namespace

/// `layout` without its last axis.
static Layout rowsOf(const Layout &layout) {
  return {{layout.sizes.begin(), layout.sizes.end() - 1},
          {layout.strides.begin(), layout.strides.end() - 1}};
}

static Operand operandOf(LayerOpInterface layer, const Layout &input, const Extents &weight) {
  if (auto op = dyn_cast<MatMulOp>(*layer))
    return {rowsOf(input), {}, 1, weight.back(), static_cast<int64_t>(op.getZeroPoint())};
  auto op = cast<ConvOp>(*layer);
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
  return {rowsOf({shapeOf(op), rowStrides}),
          {tapSizes, tapStrides},
          static_cast<int64_t>(op.getGroups()),
          depth,
          static_cast<int64_t>(op.getZeroPoint())};
}

Product::Product(KernelEmitter &emit, LayerOpInterface layer)
    : emit(emit), layer(layer), weight(emit.image.weightOf(layer)),
      operand(operandOf(layer, emit.layoutOf(layer.getInput()), weight.getExtents())),
      groupChannels(weight.getExtents().back()),
      layout(emit.target, weight, typeOf(layer.getInput()).getHostType(),
             product(operand.rows.sizes), operand.groups, operand.depth) {}

void Product::startBlock(RowBlock &block, Expr group, Expr tiles) {
  allPanels = residentPanels(emit, weight, layout);
  rowOffsets = block.tableFor(operand.rows.strides);
  call = {.input = emit.buffer(layer.getInput()).data + group * groupChannels,
          .tapOffsets = emit.stack(emit.getI64Type(), layout.taps),
          .taps = layout.taps,
          .steps = layout.steps(),
          .panelStride = layout.stepBytes(),
          .sums = emit.stack(layout.tile.integer ? Type(emit.getI32Type()) : emit.getF32Type(),
                             tileRows * layout.width),
          .sumStride = layout.width,
          // Each tile fetches its share of the next panel.
          .upcomingStride = shareOfPrefetch(emit, layout.tile, tiles)};
  emit.loop(0, layout.taps, 1, [&](Expr tap) {
    emit.store(emit.offsetOf(operand.taps, axisRange(0, operand.taps.rank()), tap),
               call.tapOffsets + tap);
  });
}

void Product::startPanel(Expr number) {
  call.panel = allPanels + number * layout.panelBytes();
  call.runs = call.panel + layout.runsOffset();
  nextPanel = allPanels + emit.divide(number + 1, layout.groups * layout.panelsPerGroup()).second *
                              layout.panelBytes();
}

void Product::multiply(Expr tile, Expr rows) {
  call.rows = rows;
  call.rowOffsets = rowOffsets + tile * tileRows;
  call.upcoming = nextPanel + tile * call.upcomingStride * steps();
  callTile(emit, layout.tile, call);
}

Expr Product::excessOf(const Piece &piece) const {
  if (!layout.tile.integer)
    return 0;
  Pointer totals = (call.panel + layout.sumsOffset()).as(emit.getI32Type());
  return emit.load(totals + piece.offset, {piece.lanes.width}) *
         (operand.zeroPoint -
          (layout.tile.weights == ElementType::I8 ? inputShift(emit.target) : 0));
}

namespace {
/// The products of a step.
class Layers {
public:
  Layers(KernelEmitter &emit, const Step &step);

  void emitTasks();
  /// Multiplies up to `mostBlockRows` rows by a range of one group's panels.
  void emitBlock(Expr begin, Expr count, Expr group, Expr firstPanel, Expr endPanel);

  const PanelLayout &getLayout() const { return products.front().layout; }

private:
  KernelEmitter &emit;
  const Step &step;
  ArrayRef<Dim> rowSizes;
  std::vector<Product> products;
};
} // namespace

Layers::Layers(KernelEmitter &emit, const Step &step)
    : emit(emit), step(step), rowSizes(ArrayRef(shapeOf(step.op->getResult(0))).drop_back()) {
  for (Operation *op : step.getOps())
    products.emplace_back(emit, cast<LayerOpInterface>(op));
}

void Layers::emitTasks() {
  int64_t rowBytes = 0, steps = 0;
  int64_t groups = getLayout().groups, panels = getLayout().panelsPerGroup();
  for (Product &each : products) {
    rowBytes += each.rowBytes();
    steps += each.steps();
  }
  Dim rows = product(rowSizes);
  Dim blockRows = chooseBlockRows(emit.target, rows, rowBytes, groups * panels);
  Dim blocks = ceilDiv(rows, blockRows);
  Dim taskPanels = chooseTaskPanels(panels, blocks * groups, floorDiv(blockRows, tileRows) * steps);

  ExprList task = emit.tasks({blocks, groups, ceilDiv(panels, taskPanels)});
  Expr begin = task[0] * emit.size(blockRows), firstPanel = task[2] * emit.size(taskPanels);
  emitBlock(begin, min(emit.size(blockRows), emit.size(rows) - begin), task[1], firstPanel,
            min(firstPanel + emit.size(taskPanels), panels));
}

void Layers::emitBlock(Expr begin, Expr count, Expr group, Expr firstPanel, Expr endPanel) {
  const PanelLayout &layout = getLayout();
  Expr tiles = (count + (tileRows - 1)) / tileRows;
  RowBlock block(emit, rowSizes, begin, count, mostBlockRows);
  for (Product &each : products)
    each.startBlock(block, group, tiles);

  auto multiplyBlock = [&](Expr column, ArrayRef<Piece> pieces) {
    PanelEpilogue epilogue(emit, step, group * layout.columns + column, pieces, &block);
    auto excesses = llvm::map_to_vector(pieces, [&](const Piece &piece) {
      return llvm::map_to_vector(products,
                                 [&](const Product &each) { return each.excessOf(piece); });
    });
    emit.loop(0, tiles, 1, [&](Expr tile) {
      Expr rows = min(count - tile * tileRows, tileRows);
      for (Product &each : products)
        each.multiply(tile, rows);
      epilogue.finish(begin + tile * tileRows, rows, [&](Expr row, size_t piece) {
        ExprList sums;
        for (auto [each, excess] : llvm::zip(products, excesses[piece]))
          sums.push_back(emit.toFloat(each.sumsOf(row, pieces[piece]) - excess));
        return sums;
      });
    });
  };
  emit.loop(firstPanel, endPanel, 1, [&](Expr panel) {
    for (Product &each : products)
      each.startPanel(group * layout.panelsPerGroup() + panel);
    Expr column = panel * layout.width;
    withPiecesOfPanel(emit, column, layout.columns, layout.width,
                      [&](ArrayRef<Piece> pieces) { multiplyBlock(column, pieces); });
  });
}

void codegen::emitLayers(KernelEmitter &emit, const Step &step) { Layers(emit, step).emitTasks(); }

void codegen::emitRowsOfLayers(KernelEmitter &emit, const Step &step, Expr begin, Expr end) {
  // Few enough that their results stay in the first-level cache from one panel to the next.
  constexpr int64_t blockRows = 16 * tileRows;
  Layers layers(emit, step);
  emit.loop(begin, end, blockRows, [&](Expr first) {
    emit.loop(0, layers.getLayout().groups, 1, [&](Expr group) {
      layers.emitBlock(first, min(end - first, blockRows), group, 0,
                       layers.getLayout().panelsPerGroup());
    });
  });
}

void codegen::emitBatchMatMul(KernelEmitter &emit, const Step &step) {
  auto op = cast<BatchMatMulOp>(step.op);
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
      PanelEpilogue(emit, step, column, pieces)
          .finish(task[0] * emit.size(rows) + first, count, [&](Expr row, size_t piece) {
            auto [offset, lanes] = pieces[piece];
            return ExprList{emit.load(sums + (row * width + offset), {lanes.width})};
          });
    });
  });
}
