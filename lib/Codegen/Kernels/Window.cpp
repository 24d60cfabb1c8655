//===- Window.cpp - Kernels that combine a window in each channel ---------===//
//
// The lanes run along the channels. A few neighbouring pixels are summed at once, so
// that they share the loads where their windows overlap.
//
//===----------------------------------------------------------------------===//

#include "Window.h"

#include "Bands.h"
#include "Epilogue.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;
using namespace itc::mir;

/// Outputs in a task: a few microseconds of work.
static constexpr int64_t outputsPerTask = 8192;
/// Wider windows are looped over, not unrolled.
static constexpr int64_t mostUnrolledTaps = 9;

Taps::Taps(ArrayRef<int64_t> sizes, int64_t mostLines)
    : sizes(sizes), inLine(sizes.back() <= mostUnrolledTaps ? sizes.back() : 1),
      lines(elementCount(sizes) / inLine), groups(llvm::divideCeilSigned(lines, mostLines)),
      linesInGroup(llvm::divideCeilSigned(lines, groups)) {}

ExprList Window::sumPixels(Expr row, Expr pixel, int64_t count, Expr channel, Lanes lanes) {
  Buffer input = emit.buffer(step.op->getOperand(0));
  int64_t last = std::ssize(taps.sizes);
  Shape outputStrides = input.layout.strides;
  Shape tapStrides;
  for (int64_t axis = 1; axis <= last; ++axis) {
    outputStrides[axis] = outputStrides[axis] * strides[axis - 1];
    tapStrides.push_back(input.layout.strides[axis] * dilations[axis - 1]);
  }
  Points first{{{axisRange(0, last), row}, {{last}, pixel}, {{last + 1}, channel}}, lanes};
  Pointer corner =
      input.data + first.offsetIn(emit, {shapeOf(step.op->getResult(0)), outputStrides});

  Layout window(toShape(taps.sizes), tapStrides);
  ExprList start(count, initial(channel, lanes.width));
  return emit.loop(0, taps.groups, 1, start, [&](Expr group, Exprs carried) {
    auto lines = llvm::map_to_vector(llvm::seq(taps.linesInGroup), [&](int64_t line) {
      return corner + emit.offsetOf(window, axisRange(0, taps.inLine > 1 ? last - 1 : last),
                                    min(group * taps.linesInGroup + line, taps.lines - 1));
    });
    ExprList sums(carried);
    DenseMap<int64_t, Expr> prepared;
    for (auto [index, sum] : llvm::enumerate(sums)) {
      for (int64_t tap = 0; tap < taps.inLine; ++tap) {
        int64_t distance = static_cast<int64_t>(index) * strides.back() + tap * dilations.back();
        if (!prepared.contains(distance))
          prepared[distance] = prepare(llvm::map_to_vector(lines, [&](const Pointer &line) {
            return emit.load(line + emit.size(input.layout.strides[last] * distance), lanes);
          }));
        sum = add(sum, prepared[distance], group * taps.inLine + tap, channel);
      }
    }
    return sums;
  });
}

Dim Window::stretches() const {
  constexpr int64_t floatsInLine = 1024, leastPixels = 8;
  if (!isFloat(typeOf(step.op->getOperand(0)).getHostType()))
    return 1;
  ArrayRef<Dim> shape = shapeOf(step.op->getResult(0));
  const Dim &pixels = shape[shape.size() - 2];
  Dim floats = pixels * shape.back() * strides.back();
  return itc::max(itc::min(floorDiv(floats, floatsInLine), floorDiv(pixels, leastPixels)), 1);
}

void Window::emitStretch(Expr row, Expr stretch, int64_t count, Expr channel, Lanes lanes) {
  int64_t last = std::ssize(taps.sizes);
  const Dim &pixels = shapeOf(step.op->getResult(0))[last];
  Epilogue epilogue(emit, step, channel, lanes);
  // The last group of a row overlaps the one before it.
  Expr length = emit.size(ceilDiv(pixels, stretches() * count) * count), begin = stretch * length;
  emit.loop(begin, min(begin + length, emit.size(pixels)), count, [&](Expr next) {
    Expr pixel = min(next, emit.size(pixels - count));
    for (auto [index, sum] : llvm::enumerate(sumPixels(row, pixel, count, channel, lanes)))
      epilogue.finish({{axisRange(0, last), row}, {{last}, pixel + index}}, toFloats(sum));
  });
}

void Window::forEachRow(function_ref<void(Expr)> emitRow) {
  if (step.feeder) {
    emitInBands(emit, step, (taps.sizes[0] - 1) * dilations[0] + 1, strides[0], emitRow);
    return;
  }
  ArrayRef<Dim> shape = shapeOf(step.op->getResult(0));
  Dim rows = product(shape.drop_back(2));
  Dim rowsPerTask = itc::max(floorDiv(outputsPerTask, itc::max(product(shape.take_back(2)), 1)), 1);
  Expr first = emit.tasks({ceilDiv(rows, rowsPerTask)})[0] * emit.size(rowsPerTask);
  emit.loop(first, min(first + emit.size(rowsPerTask), emit.size(rows)), 1, emitRow);
}

void Window::emitBody(int64_t mostRegisters) {
  ArrayRef<Dim> shape = shapeOf(step.op->getResult(0));
  const Dim &pixels = shape[shape.size() - 2], &channels = shape.back();
  auto emitChannels = [&](Expr row, Expr stretch, Expr channel, Lanes lanes) {
    // The sums take up to half of the registers. Use the fewest pixels that need no more groups.
    int64_t count =
        emit.target.registers / std::max<int64_t>(2 * lanes.width / emit.target.lanes, 4);
    if (std::optional<int64_t> known = pixels.constant(); known > 0)
      count = llvm::divideCeilSigned(*known, llvm::divideCeilSigned(*known, count));
    emit.when(
        emit.size(pixels) >= count, [&] { emitStretch(row, stretch, count, channel, lanes); },
        [&] { emitStretch(row, stretch, 1, channel, lanes); });
  };
  auto emitAllChannels = [&](Expr row, Expr stretch) {
    // The widest vectors first, then narrower ones, and last a masked one.
    Dim done = 0;
    for (int64_t width = mostRegisters * emit.target.lanes; width > emit.target.lanes; width /= 2) {
      Dim end = floorDiv(channels, width) * width;
      emit.loop(emit.size(done), emit.size(end), width,
                [&](Expr channel) { emitChannels(row, stretch, channel, {width}); });
      done = end;
    }
    emit.strips(emit.size(channels - done), emit.target.lanes, [&](Expr channel, Lanes lanes) {
      emitChannels(row, stretch, emit.size(done) + channel, lanes);
    });
  };
  forEachRow([&](Expr row) {
    emit.loop(0, emit.size(stretches()), 1, [&](Expr stretch) { emitAllChannels(row, stretch); });
  });
}
