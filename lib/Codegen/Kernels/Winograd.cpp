//===- Winograd.cpp - 3 x 3 convolutions in a quarter of the products -----===//
//
// F(4, 3) turns a *patch* of 6 x 6 inputs into 4 x 4 outputs with one product for each of
// its 36 *places*, and so a convolution into 36 products of matrices. Here it is exact: the
// transforms are scaled to integers, whose results fit 16 bits. The sums may wrap around.
// They end as 576 = 9 * 64 times the true sum modulo 2^32, which gives the true sum back as
// long as that is under 2^25.
//
//===----------------------------------------------------------------------===//

#include "Winograd.h"

#include "Epilogue.h"
#include "Panels.h"
#include "itc/Numerics/Pairs.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;
using namespace itc::mir;

static constexpr int64_t filterSide = 3, outputSide = 4, patchSide = 6;
static constexpr int64_t places = patchSide * patchSide;

//===----------------------------------------------------------------------===//
// The transforms
//===----------------------------------------------------------------------===//

static ExprList transformInputs(Exprs d) {
  Expr even = d[4] - d[2] * 4, odd = d[3] - d[1] * 4;
  Expr near = d[4] - d[2], far = (d[3] - d[1]) * 2;
  return {(d[0] - d[2]) * 4 + near, even + odd, even - odd, near + far, near - far,
          d[5] - d[3] - far * 2};
}

/// 24 times the usual, but for the last: `transformSums` has its other factor of 4.
static ExprList transformFilter(Exprs g) {
  Expr ends = g[0] + g[2], weighted = g[0] + g[2] * 4;
  return {
      g[0] * 6, (ends + g[1]) * -4, (ends - g[1]) * -4, weighted + g[1] * 2, weighted - g[1] * 2,
      g[2] * 6};
}

static ExprList transformSums(Exprs m) {
  Expr innerSum = m[1] + m[2], innerGap = m[1] - m[2];
  Expr outerSum = m[3] + m[4], outerGap = (m[3] - m[4]) * 2;
  return {m[0] + innerSum + outerSum, innerGap + outerGap, innerSum + outerSum * 4,
          innerGap + (outerGap + m[5]) * 4};
}

/// Applies `transform` along both axes of the square that `load` reads, and hands `store`
/// each result with its row-major position.
static void transformSquare(int64_t side, function_ref<Expr(int64_t row, int64_t column)> load,
                            function_ref<ExprList(Exprs)> transform,
                            function_ref<void(int64_t position, Expr)> store) {
  SmallVector<ExprList> rows;
  for (int64_t row = 0; row < side; ++row)
    rows.push_back(transform(
        llvm::map_to_vector(llvm::seq(side), [&](int64_t column) { return load(row, column); })));
  int64_t results = std::ssize(rows.front());
  for (int64_t column = 0; column < results; ++column) {
    ExprList line =
        transform(llvm::map_to_vector(rows, [&](const ExprList &row) { return row[column]; }));
    for (int64_t row = 0; row < results; ++row)
      store(row * results + column, line[row]);
  }
}

//===----------------------------------------------------------------------===//
// The kernel
//===----------------------------------------------------------------------===//

namespace {
/// A task transforms a block of patches, and then multiplies them by some of the panels.
class WinogradKernel {
public:
  WinogradKernel(KernelEmitter &emit, const Step &step);
  void emitBody();

private:
  /// The image of a patch, and the row and the column where it starts.
  std::array<Expr, 3> originOf(Expr patch);
  /// `[panel][place][step][column][2]`
  Pointer residentFilters();
  void transformPatch(Expr patch, const Pointer &to);
  void multiply(Expr patches, const Pointer &inputs, const Pointer &panel, const Pointer &sums);
  void finishPatch(Expr patch, Expr column, const Pointer &sums);

  int64_t placeBytes() const { return llvm::alignTo(channels, 2) * width * sizeof(int16_t); }

  KernelEmitter &emit;
  const Step &step;
  ConvOp op;
  WeightOp weight;
  const Shape &shape;
  int64_t columns, channels;
  TileKind tile;
  int64_t width, panels;
  /// In elements. A patch has a cache line to spare, so that neighbours use other sets.
  int64_t placeInputs, patchInputs, patchSums;
};
} // namespace

WinogradKernel::WinogradKernel(KernelEmitter &emit, const Step &step)
    : emit(emit), step(step), op(cast<ConvOp>(step.op)), weight(emit.image.weightOf(op)),
      shape(shapeOf(op)), columns(weight.getExtents().front()),
      channels(weight.getExtents().back()),
      tile{true, ElementType::I16, chooseTileVectors(emit.target, columns)},
      width(tile.vectors * emit.target.lanes), panels(llvm::divideCeilSigned(columns, width)),
      placeInputs(static_cast<int64_t>(llvm::alignTo(channels, 2 * emit.target.lanes))),
      patchInputs(places * placeInputs + 32), patchSums(places * width + 16) {}

std::array<Expr, 3> WinogradKernel::originOf(Expr patch) {
  auto [line, column] = emit.divide(patch, ceilDiv(shape[2], outputSide));
  auto [image, row] = emit.divide(line, ceilDiv(shape[1], outputSide));
  return {image, row * outputSide, column * outputSide};
}

Pointer WinogradKernel::residentFilters() {
  Emitter pack(emit.getContext(), emit.target, {emit.pointerType(), emit.pointerType()});
  pack.loop(0, columns, 1, [&](Expr column) {
    auto [panel, lane] = pack.divide(column, width);
    Pointer from = pack.pointer(pack.parameter(0), pack.getI8Type()) +
                   column * (filterSide * filterSide * channels);
    Pointer to = (pack.pointer(pack.parameter(1), pack.getI8Type()) + panel * places * placeBytes())
                     .as(pack.getI16Type());
    pack.strips(pack.index(channels), 2, [&](Expr channel, Lanes lanes) {
      auto load = [&](int64_t y, int64_t x) {
        return pack.load(from + (channel + (y * filterSide + x) * channels), lanes)
            .convert<arith::ExtSIOp>(pack.getI16Type());
      };
      transformSquare(filterSide, load, transformFilter, [&](int64_t place, Expr value) {
        pack.store(value, to + (channel * width + lane * 2) + place * placeBytes() / 2, {2});
      });
    });
  });
  return emit.resident(emit.image.addResident(Constant::of(weight),
                                              emit.image.addFunction("pack", pack),
                                              panels * places * placeBytes()),
                       emit.getI8Type());
}

void WinogradKernel::transformPatch(Expr patch, const Pointer &to) {
  Buffer input = emit.buffer(op.getInput());
  std::array<Expr, 3> origin = originOf(patch);
  // What lies past the image reaches only outputs that lie past it too.
  auto offsetAlong = [&](int64_t axis, int64_t distance) {
    Expr position = origin[axis] + distance;
    if (distance >= filterSide && !shape[axis].divideExactly(outputSide))
      position = min(position, emit.size(input.layout.sizes[axis] - 1));
    return position * emit.size(input.layout.strides[axis]);
  };
  Pointer image = input.data + origin[0] * emit.size(input.layout.strides[0]);
  emit.strips(emit.index(channels), 2 * emit.target.lanes, [&](Expr channel, Lanes lanes) {
    auto load = [&](int64_t row, int64_t column) {
      return emit.load(image + offsetAlong(1, row) + channel + offsetAlong(2, column), lanes)
          .convert<arith::ExtUIOp>(emit.getI16Type());
    };
    transformSquare(patchSide, load, transformInputs, [&](int64_t place, Expr value) {
      // A constant patch transforms to 36 times itself in one place, and 0 in the others.
      if (place == patchSide + 1)
        value = value - places * op.getZeroPoint();
      emit.store(value, to + channel + place * placeInputs, {lanes.width});
    });
  });
}

void WinogradKernel::multiply(Expr patches, const Pointer &inputs, const Pointer &panel,
                              const Pointer &sums) {
  Pointer offsets = stackRowOffsets(emit, patchInputs);
  int64_t steps = llvm::divideCeilSigned(channels, 2), stepBytes = placeBytes() / steps;
  Expr tiles = (patches + (tileRows - 1)) / tileRows;
  Expr fetched = shareOfPrefetch(emit, tile, tiles);
  emit.loop(0, places, 1, [&](Expr place) {
    emit.loop(0, tiles, 1, [&](Expr number) {
      Expr first = number * tileRows;
      callTile(emit, tile,
               {.rows = min(patches - first, tileRows),
                .input = inputs + (first * patchInputs + place * placeInputs),
                .rowOffsets = offsets,
                .tapOffsets = offsets,
                .taps = 1,
                .steps = steps,
                .panel = panel + place * placeBytes(),
                .panelStride = stepBytes,
                .sums = sums + (first * patchSums + place * width),
                .sumStride = patchSums,
                .upcoming = panel + ((place + 1) * placeBytes() + number * fetched * steps),
                .upcomingStride = fetched});
    });
  });
}

void WinogradKernel::finishPatch(Expr patch, Expr column, const Pointer &sums) {
  constexpr int32_t inverseOfNine = 954437177;
  int64_t lanes = emit.target.lanes;
  Pointer outputs = emit.stack(emit.getI32Type(), outputSide * outputSide * width);
  emit.loop(0, width, lanes, [&](Expr lane) {
    auto load = [&](int64_t y, int64_t x) {
      return emit.load(sums + lane + (y * patchSide + x) * width, {lanes});
    };
    transformSquare(patchSide, load, transformSums, [&](int64_t pixel, Expr value) {
      emit.store(Expr::combine<arith::ShRSIOp>(value * inverseOfNine, 6),
                 outputs + lane + pixel * width, {lanes});
    });
  });

  std::array<Expr, 3> origin = originOf(patch);
  auto within = [&](int64_t axis) {
    return min(emit.size(shape[axis]) - origin[axis], outputSide);
  };
  withPiecesOfPanel(emit, column, columns, width, [&](ArrayRef<Piece> pieces) {
    auto epilogues = llvm::map_to_vector(pieces, [&](const Piece &piece) {
      return Epilogue(emit, step, column + piece.offset, piece.lanes);
    });
    emit.loop(0, within(1), 1, [&](Expr y) {
      emit.loop(0, within(2), 1, [&](Expr x) {
        Pointer pixel = outputs + (y * outputSide + x) * width;
        for (auto [piece, epilogue] : llvm::zip(pieces, epilogues))
          epilogue.finish({{{0}, origin[0]}, {{1}, origin[1] + y}, {{2}, origin[2] + x}},
                          emit.toFloat(emit.load(pixel + piece.offset, {piece.lanes.width})));
      });
    });
  });
}

static Dim patchesOf(const Shape &shape) {
  return shape[0] * ceilDiv(shape[1], outputSide) * ceilDiv(shape[2], outputSide);
}

void WinogradKernel::emitBody() {
  Dim patches = patchesOf(shape);
  int64_t patchWords = patchInputs / 2 + patchSums;
  int64_t most = std::clamp<int64_t>(blockBytes(emit.target) / (4 * patchWords * tileRows), 3, 4);
  Dim blocks = itc::max(ceilDiv(patches, most * tileRows), 1);
  Dim blockPatches = itc::max(ceilDiv(patches, blocks * tileRows), 1) * tileRows;
  // Each group of panels transforms the inputs again, so there are only as many as threads need.
  Dim groupPanels = ceilDiv(panels, itc::min(ceilDiv(threadCount() * 2, blocks), panels));
  ExprList task = emit.tasks({ceilDiv(panels, groupPanels), ceilDiv(patches, blockPatches)});

  Pointer sums = emit.scratch(most * tileRows * patchWords).as(emit.getI32Type());
  Pointer inputs = (sums + most * tileRows * patchSums).as(emit.getI16Type());
  Expr first = task[1] * emit.size(blockPatches);
  Expr count = min(emit.size(patches) - first, emit.size(blockPatches));
  emit.loop(0, count, 1,
            [&](Expr patch) { transformPatch(first + patch, inputs + patch * patchInputs); });

  Pointer filters = residentFilters();
  Expr firstPanel = task[0] * emit.size(groupPanels);
  emit.loop(firstPanel, min(firstPanel + emit.size(groupPanels), panels), 1, [&](Expr panel) {
    multiply(count, inputs, filters + panel * places * placeBytes(), sums);
    emit.loop(0, count, 1, [&](Expr patch) {
      finishPatch(first + patch, panel * width, sums + patch * patchSums);
    });
  });
}

void codegen::emitWinograd(KernelEmitter &emit, const Step &step) {
  WinogradKernel(emit, step).emitBody();
}

Dim codegen::winogradMargin(ConvOp op) {
  // A patch costs as much as eight pixels do directly, and reading the filters as much as twenty.
  return product(ArrayRef(shapeOf(op)).drop_back()) - patchesOf(shapeOf(op)) * 8 - 20;
}

bool codegen::suitsWinograd(ImageBuilder &image, ConvOp op) {
  int64_t leastPixels = image.target.dot == DotKind::Quads ? 20 * 20 : 14 * 14;
  WeightOp weight = image.weightOf(op);
  const Shape &shape = shapeOf(op);
  return multipliesWords(image.target) && typeOf(op.getInput()).getHostType() == ElementType::U8 &&
         op.hasWinogradShape(weight.getExtents()) &&
         (shape[1] * shape[2]).estimate(/*size=*/224) >= leastPixels &&
         largestSum(weight.getTensor(), op.getZeroPointAttr().getInt(), UINT8_MAX) < 1 << 25;
}
