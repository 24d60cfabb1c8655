//===- Bands.cpp - A convolution, and the windows on it, in one kernel ----===//
//
// The image between the two would leave the second-level cache. So a task keeps just a *band*
// of its lines, and slides that down its share of the image. Only the lines that two tasks
// share are computed twice. Both halves address the band as if it were the whole image.
//
//===----------------------------------------------------------------------===//

#include "Bands.h"

#include "Tile.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;
using namespace itc::mir;

namespace {
/// Some lines of one padded image.
class Band {
public:
  Band(KernelEmitter &emit, const Step &step);

  /// The lines that fit the cache.
  Dim capacity() const {
    return floorDiv(blockBytes(emit.target) / 2, itc::max(lineElements * elementBytes, 1));
  }
  void reserve(const Dim &lines) {
    data = emit.scratch(ceilDiv(lines * lineElements * elementBytes, sizeof(float)))
               .as(scalarTypeOf(typeOf(whole)));
  }
  /// Moves `count` lines up to the top, from `distance` below it.
  void slide(Expr distance, Expr count);
  /// Lets the band start at line `top` of an image, and computes its lines from `begin` to `end`.
  void compute(Expr image, Expr top, Expr begin, Expr end);

private:
  Pointer lineAt(Expr line) const { return data + line * emit.size(lineElements); }

  KernelEmitter &emit;
  const Step &feeder;
  Value whole;
  PadOp pad;
  const Shape &inner;
  Shape low;
  Dim lineElements;
  int64_t elementBytes;
  Pointer data;
};
} // namespace

Band::Band(KernelEmitter &emit, const Step &step)
    : emit(emit), feeder(*step.feeder), whole(step.op->getOperand(0)),
      pad(whole.getDefiningOp<PadOp>()), inner(shapeOf(feeder.op->getResult(0))),
      low(pad ? pad.getLow() : Shape(inner.size())),
      lineElements(shapeOf(whole)[2] * shapeOf(whole)[3]),
      elementBytes(byteWidth(typeOf(whole).getHostType())) {}

void Band::slide(Expr distance, Expr count) {
  Pointer from = lineAt(distance);
  emit.loop(0, count, 1, [&](Expr line) {
    emit.strips(emit.size(lineElements), emit.target.lanes * 4 / elementBytes,
                [&](Expr at, Lanes lanes) {
                  Expr offset = line * emit.size(lineElements) + at;
                  emit.store(emit.load(from + offset, lanes), data + offset, lanes);
                });
  });
}

void Band::compute(Expr image, Expr top, Expr begin, Expr end) {
  emit.relocate(whole, lineAt(0 - (image * emit.size(shapeOf(whole)[1]) + top)));
  Expr above = emit.size(low[1]), lines = emit.size(inner[1]);
  if (pad)
    emit.loop(begin, end, 1, [&](Expr line) {
      Expr isInside = (line >= above) & (line < above + lines);
      Dim left = low[2] * inner[3], right = left + inner[2] * inner[3];
      fillBorder(emit, pad, lineAt(line - top),
                 select(isInside, emit.size(left), emit.size(right)));
      fillBorder(emit, pad, lineAt(line - top) + emit.size(right), emit.size(lineElements - right));
    });
  auto firstPixelOf = [&](Expr line) {
    return (image * lines + min(max(line - above, 0), lines)) * emit.size(inner[2]);
  };
  emitRowsOfLayers(emit, feeder, firstPixelOf(begin), firstPixelOf(end));
}

void codegen::emitInBands(KernelEmitter &emit, const Step &step, int64_t height, int64_t stride,
                          function_ref<void(Expr)> emitRow) {
  // A task has enough rows to repay the lines that it shares.
  constexpr int64_t leastRows = 8;
  const Shape &shape = shapeOf(step.op->getResult(0));
  Dim shares = itc::min(ceilDiv(threadCount() * 2, itc::max(shape[0], 1)),
                        itc::max(floorDiv(shape[1], leastRows), 1));
  Dim taskRows = itc::max(ceilDiv(shape[1], itc::max(shares, 1)), 1);
  ExprList task = emit.tasks({shape[0], ceilDiv(shape[1], taskRows)});

  Band band(emit, step);
  Dim bandRows = itc::max(floorDiv(band.capacity() - height, stride) + 1, 2);
  band.reserve((bandRows - 1) * stride + height);
  Expr begin = task[1] * emit.size(taskRows);
  Expr end = min(begin + emit.size(taskRows), emit.size(shape[1]));
  emit.loop(begin, end, emit.size(bandRows), [&](Expr first) {
    Expr last = min(first + emit.size(bandRows), end), top = first * stride;
    Expr kept = select(first > begin, emit.index(std::max<int64_t>(height - stride, 0)), 0);
    band.slide(emit.size(bandRows * stride), kept);
    band.compute(task[0], top, top + kept, (last - 1) * stride + height);
    emit.loop(first, last, 1, [&](Expr row) { emitRow(task[0] * emit.size(shape[1]) + row); });
  });
}
