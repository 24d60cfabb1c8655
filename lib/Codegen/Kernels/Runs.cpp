//===- Runs.cpp - Steps whose products add up in 16 bits ------------------===//

#include "Runs.h"

#include "Dots.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;

/// The most that the magnitudes of a lane's weights add up to in a run. One less than 16 bits
/// could hold, since a start is rounded to its high byte.
static constexpr int64_t runLimit = 254;
/// A panel whose runs are shorter than this on average gains nothing from them.
static constexpr int64_t leastRunSteps = 3;

bool codegen::suitRuns(std::span<const int8_t> weights) {
  // A step has two weights, and the heaviest of a panel's lanes has nearly twice the mean.
  constexpr int64_t mostMean = 24;
  int64_t magnitude = 0;
  for (int8_t weight : weights)
    magnitude += std::abs(weight);
  return magnitude <= mostMean * std::ssize(weights);
}

static int64_t mostRuns(int64_t taps, int64_t steps) {
  return taps * llvm::divideCeilSigned(steps, leastRunSteps);
}

static int64_t runBytes(int64_t width) { return 2 * width + 1; }

int64_t RunTable::bytesFor(int64_t width, int64_t taps, int64_t steps) {
  // One more record takes the runs for which there is no room.
  return width * byteWidth(ElementType::I32) + (mostRuns(taps, steps) + 1) * runBytes(width);
}

Pointer RunTable::after(const Pointer &run, Expr count) const {
  return run + emit.index(count) * runBytes(width);
}

Expr RunTable::lengthOf(const Pointer &run) const {
  return emit.load(run + 2 * width).convert<arith::ExtUIOp>(emit.getI64Type());
}

Expr RunTable::wideStart(int64_t vector) const {
  return emit.load(data.as(emit.getI32Type()) + vector * emit.target.lanes, {emit.target.lanes});
}

Expr RunTable::narrowStart(const Pointer &run, int64_t vector) const {
  int64_t lanes = 2 * emit.target.lanes;
  return emit.load(run + vector * lanes, {lanes}).convert<arith::ExtUIOp>(emit.getI16Type()) * 256;
}

void RunTable::fill(const Pointer &panel, int64_t taps, int64_t steps) const {
  int64_t most = mostRuns(taps, steps), stepBytes = 4 * width;
  Expr none = emit.splat(0, 2 * width, emit.getI16Type());
  // The run in hand: its number, its length, and each lane's magnitudes and total.
  ExprList start{emit.index(-1), emit.index(0), none, none};
  Expr last = emit.loop(0, taps * steps, 1, start, [&](Expr step, Exprs run) {
    Expr weights =
        emit.load(panel + step * stepBytes, {stepBytes}).convert<arith::ExtSIOp>(emit.getI16Type());
    Expr magnitudes = addNeighbours(emit, max(weights, 0 - weights));
    Expr isNew = (emit.reduceLanes(vector::CombiningKind::MAXSI, run[2] + magnitudes) > runLimit) |
                 equal(run[1], UINT8_MAX) | equal(emit.divide(step, steps).second, 0);
    Expr number = select(isNew, min(run[0] + 1, most), run[0]);
    Expr length = select(isNew, 1, run[1] + 1);
    Expr totals = select(isNew, none, run[3]) + addNeighbours(emit, weights);
    Pointer record = after(first(), number);
    // The middle is at 127.5 times the total.
    Expr starts = 0 - Expr::combine<arith::ShRSIOp>(totals, 1);
    emit.store(starts.convert<arith::TruncIOp>(emit.getI8Type()), record, {2 * width});
    emit.store(length.convert<arith::TruncIOp>(emit.getI8Type()), record + 2 * width);
    return ExprList{number, length, select(isNew, none, run[2]) + magnitudes, totals};
  })[0];

  // The wide sums give back what the narrow ones start from.
  ExprList wide{emit.splat(0, width, emit.getI32Type())};
  wide = emit.loop(0, last + 1, 1, wide, [&](Expr number, Exprs sofar) {
    Expr starts = emit.load(after(first(), number), {2 * width});
    return ExprList{sofar[0] -
                    addNeighbours(emit, starts.convert<arith::ExtSIOp>(emit.getI32Type())) * 256};
  });
  emit.store(wide[0], data.as(emit.getI32Type()), {width});
  emit.when(equal(last, most), [&] { emit.store(0, first() + 2 * width); });
}
