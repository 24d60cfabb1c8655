//===- Window.cpp - Depthwise convolutions and pools ----------------------===//
//
// The lanes run along the channels. A few neighbouring pixels are summed at once, so
// that they share the loads where their windows overlap. Bytes are summed as floats,
// which is exact below 2^24.
//
//===----------------------------------------------------------------------===//

#include "MapEvaluator.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;
using namespace itc::mir;

/// Outputs in a task: a few microseconds of work.
static constexpr int64_t outputsPerTask = 8192;
/// Wider windows are looped over, not unrolled.
static constexpr int64_t mostUnrolledTaps = 9;

namespace {
struct Window {
  Step step;
  ArrayRef<int64_t> sizes, strides, dilations;
  /// The sums before the first tap, for the channels from `channel` on.
  function_ref<Expr(Expr channel, int64_t width)> initial;
  /// The sums after one more tap, which is numbered in row-major order.
  function_ref<Expr(Expr sums, Expr inputs, Expr tap, Expr channel, int64_t width)> add;
};
} // namespace

/// Computes `count` pixels from `pixel` on, in one row, for one vector of channels.
static void emitPixels(KernelEmitter &emit, const Window &window, Expr row, Expr pixel,
                       int64_t count, Expr channel, Lanes lanes) {
  Value source = window.step.op->getOperand(0);
  Buffer input = emit.buffer(source);
  int64_t last = std::ssize(window.sizes);
  Shape outputStrides = input.layout.strides;
  Shape tapStrides;
  for (int64_t axis = 1; axis <= last; ++axis) {
    outputStrides[axis] = outputStrides[axis] * window.strides[axis - 1];
    tapStrides.push_back(input.layout.strides[axis] * window.dilations[axis - 1]);
  }
  auto pointsAt = [&](Expr position) {
    return Points{{{axisRange(0, last), row}, {{last}, position}, {{last + 1}, channel}}, lanes};
  };
  Pointer corner = input.data + pointsAt(pixel).offsetIn(
                                    emit, {shapeOf(window.step.op->getResult(0)), outputStrides});

  Layout taps(toShape(window.sizes), tapStrides);
  int64_t unrolled = window.sizes.back() <= mostUnrolledTaps ? window.sizes.back() : 1;
  ExprList initial(count, window.initial(channel, lanes.width));
  ExprList sums = emit.loop(
      0, elementCount(window.sizes) / unrolled, 1, initial, [&](Expr outer, Exprs carried) {
        Pointer line =
            corner + emit.offsetOf(taps, axisRange(0, unrolled > 1 ? last - 1 : last), outer);
        ExprList next(carried);
        DenseMap<int64_t, Expr> loaded;
        for (int64_t index = 0; index < count; ++index) {
          for (int64_t tap = 0; tap < unrolled; ++tap) {
            int64_t distance = index * window.strides.back() + tap * window.dilations.back();
            if (!loaded.contains(distance))
              loaded[distance] = emit.toFloat(
                  emit.load(line + emit.size(input.layout.strides[last] * distance), lanes),
                  /*isUnsigned=*/true);
            next[index] = window.add(next[index], loaded[distance], outer * unrolled + tap, channel,
                                     lanes.width);
          }
        }
        return next;
      });
  for (auto [index, sum] : llvm::enumerate(sums))
    emitEpilogue(emit, window.step.op, window.step.epilogue, pointsAt(pixel + index), sum);
}

static void emitWindow(KernelEmitter &emit, const Window &window) {
  ArrayRef<Dim> shape = shapeOf(window.step.op->getResult(0));
  Dim rows = product(shape.drop_back(2));
  const Dim &pixels = shape[shape.size() - 2], &channels = shape.back();
  int64_t width = emit.target.lanes * (channels.divideExactly(2 * emit.target.lanes) ? 2 : 1);

  // The sums take about half of the registers. The last group of a row overlaps the
  // one before it, so use the fewest pixels that need no more groups.
  int64_t count = emit.target.registers / 4;
  if (std::optional<int64_t> known = pixels.constant(); known > 0)
    count = llvm::divideCeilSigned(*known, llvm::divideCeilSigned(*known, count));

  Dim rowsPerTask = itc::max(floorDiv(outputsPerTask, itc::max(pixels * channels, 1)), 1);
  Expr first = emit.tasks({ceilDiv(rows, rowsPerTask)})[0] * emit.size(rowsPerTask);
  emit.loop(first, min(first + emit.size(rowsPerTask), emit.size(rows)), 1, [&](Expr row) {
    auto emitRow = [&](int64_t group) {
      emit.loop(0, emit.size(pixels), group, [&](Expr pixel) {
        Expr start = min(pixel, emit.size(pixels - group));
        emit.strips(emit.size(channels), width, [&](Expr channel, Lanes lanes) {
          emitPixels(emit, window, row, start, group, channel, lanes);
        });
      });
    };
    emit.when(emit.size(pixels) >= count, [&] { emitRow(count); }, [&] { emitRow(1); });
  });
}

/// The filter as floats, with `stride` for each tap. A last row holds the sums of its taps.
static Pointer residentFilter(KernelEmitter &kernel, WeightOp weight, int64_t taps,
                              int64_t stride) {
  Emitter emit(kernel.getContext(), kernel.target, {kernel.pointerType(), kernel.pointerType()});
  Pointer source = emit.pointer(emit.parameter(0), weight.getType().getElementType());
  Pointer packed = emit.pointer(emit.parameter(1), emit.getF32Type());
  emit.loop(0, weight.getExtents().front(), 1, [&](Expr channel) {
    Pointer sum = packed + (channel + taps * stride);
    emit.loop(0, taps, 1, [&](Expr tap) {
      Expr value = emit.toFloat(emit.load(source + (channel * taps + tap)));
      emit.store(value, packed + (tap * stride + channel));
      emit.store(emit.load(sum) + value, sum);
    });
  });
  int64_t bytes = (taps + 1) * stride * byteWidth(ElementType::F32);
  return kernel.resident(
      kernel.image.addResident(Constant::of(weight), kernel.image.addFunction("pack", emit), bytes),
      kernel.getF32Type());
}

void codegen::emitDepthwise(KernelEmitter &emit, ConvOp op, MapOp epilogue) {
  WeightOp weight = emit.image.weightOf(op);
  Extents shape = weight.getExtents();
  int64_t taps = weight.getSize() / shape.front();
  auto stride = static_cast<int64_t>(llvm::alignTo(shape.front(), emit.target.lanes));
  Pointer filter = residentFilter(emit, weight, taps, stride);
  auto zeroPoint = static_cast<double>(op.getZeroPoint());
  auto initial = [&](Expr channel, int64_t width) {
    return zeroPoint == 0 ? emit.splat(0, width)
                          : emit.load(filter + (channel + taps * stride), {width}) * -zeroPoint;
  };
  auto add = [&](Expr sums, Expr inputs, Expr tap, Expr channel, int64_t width) {
    return fma(inputs, emit.load(filter + (tap * stride + channel), {width}), sums);
  };
  emitWindow(emit, {{op, epilogue},
                    ArrayRef(shape).drop_front().drop_back(),
                    op.getStrides(),
                    op.getDilations(),
                    initial,
                    add});
}

void codegen::emitPool(KernelEmitter &emit, PoolOp op, MapOp epilogue) {
  bool bytes = typeOf(op.getInput()).getHostType() == ElementType::U8;
  auto initial = [&](Expr, int64_t width) {
    return identityOf(emit, op.getKind(), VectorType::get(width, emit.getF32Type()));
  };
  auto add = [&](Expr sums, Expr inputs, Expr, Expr, int64_t) {
    if (op.getKind() == vector::CombiningKind::ADD)
      return sums + inputs;
    // `max` keeps a NaN that is already in the sums.
    return bytes ? max(inputs, sums) : select(equal(inputs, inputs), max(inputs, sums), inputs);
  };
  emitWindow(emit,
             {{op, epilogue}, op.getWindow(), op.getStrides(), op.getDilations(), initial, add});
}
