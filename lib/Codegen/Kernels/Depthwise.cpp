//===- Depthwise.cpp - Convolutions of each channel by itself -------------===//

#include "Bytes.h"
#include "Dots.h"
#include "Tile.h"
#include "Window.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;
using namespace itc::mir;

namespace {
/// The filter is resident as 32 bits for each position and channel. A last row holds the sums of
/// each channel's taps.
class Depthwise : public Window {
public:
  /// With `integer`, a lane has a byte from each line of a group. Otherwise it is a float, and
  /// bytes are summed as floats, which is exact below 2^24.
  Depthwise(KernelEmitter &emit, const Step &step, ConvOp op, WeightOp weight, bool integer)
      : Window(emit, step,
               {ArrayRef(weight.getExtents()).drop_front().drop_back(), integer ? 4 : 1},
               op.getStrides(), op.getDilations()),
        integer(integer), zeroPoint(static_cast<int64_t>(op.getZeroPoint()) -
                                    (integer ? inputShift(emit.target) : 0)),
        stride(static_cast<int64_t>(llvm::alignTo(weight.getExtents().front(), emit.target.lanes))),
        totalsAt(taps.groups * taps.inLine * stride), filter(residentFilter(weight)) {}

private:
  Type laneType() const { return integer ? Type(emit.getI32Type()) : emit.getF32Type(); }
  Pointer residentFilter(WeightOp weight) const;

  Expr initial(Expr channel, int64_t width) override {
    return zeroPoint == 0 ? emit.splat(0, width, laneType())
                          : emit.load(filter + (channel + totalsAt), {width}) * -zeroPoint;
  }
  Expr prepare(Exprs lines) override;
  Expr add(Expr sums, Expr inputs, Expr position, Expr channel) override;

  bool integer;
  int64_t zeroPoint, stride, totalsAt;
  Pointer filter;
};
} // namespace

Pointer Depthwise::residentFilter(WeightOp weight) const {
  Emitter pack(emit.getContext(), emit.target, {emit.pointerType(), emit.pointerType()});
  Pointer source = pack.pointer(pack.parameter(0), weight.getType().getElementType());
  Pointer packed = pack.pointer(pack.parameter(1), laneType());
  int64_t count = taps.lines * taps.inLine;
  pack.loop(0, weight.getExtents().front(), 1, [&](Expr channel) {
    Pointer total = packed + (channel + totalsAt);
    pack.loop(0, count, 1, [&](Expr tap) {
      auto [line, inLine] = pack.divide(tap, taps.inLine);
      auto [group, inGroup] = pack.divide(line, taps.linesInGroup);
      Pointer lane = packed + ((group * taps.inLine + inLine) * stride + channel);
      Expr value = pack.load(source + (channel * count + tap));
      if (integer)
        pack.store(value, lane.as(pack.getI8Type()) + inGroup);
      value = integer ? value.convert<arith::ExtSIOp>(laneType()) : pack.toFloat(value);
      if (!integer)
        pack.store(value, lane);
      pack.store(pack.load(total) + value, total);
    });
  });
  return emit.resident(emit.image.addResident(Constant::of(weight),
                                              emit.image.addFunction("pack", pack),
                                              (totalsAt + stride) * byteWidth(ElementType::F32)),
                       laneType());
}

Expr Depthwise::prepare(Exprs lines) {
  if (!integer)
    return Window::prepare(lines);
  return interleaveBytes(emit, llvm::map_to_vector(lines, [&](const Expr &line) {
                           return Expr::combine<arith::XOrIOp>(line, inputShift(emit.target));
                         }));
}

Expr Depthwise::add(Expr sums, Expr inputs, Expr position, Expr channel) {
  Pointer first = filter + (position * stride + channel);
  if (!integer)
    return fma(inputs, emit.load(first, {sums.getLanes()}), sums);
  ExprList results;
  for (auto [sum, quads] : llvm::zip_equal(emit.split(sums), emit.split(inputs))) {
    Pointer weights = first + std::ssize(results) * emit.target.lanes;
    results.push_back(dotQuads(emit, sum, quads, emit.load(weights, {emit.target.lanes})));
  }
  return emit.join(results);
}

bool codegen::sumsDepthwiseInIntegers(const Target &target, ConvOp op) {
  return typeOf(op.getInput()).getHostType() == ElementType::U8 &&
         target.dot != DotKind::SaturatingPairs;
}

void codegen::emitDepthwise(KernelEmitter &emit, const Step &step) {
  auto op = cast<ConvOp>(step.op);
  bool integer = sumsDepthwiseInIntegers(emit.target, op);
  Depthwise(emit, step, op, emit.image.weightOf(op), integer)
      .emitBody(integer ? mostTileVectors(emit.target) : 2);
}
