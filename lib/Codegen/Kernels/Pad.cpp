//===- Pad.cpp - The border of a padded tensor ----------------------------===//

#include "Kernels.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;

void codegen::fillBorder(Emitter &emit, mir::PadOp op, const Pointer &from, Expr count) {
  int64_t width = emit.target.lanes * 4 / byteWidth(op.getType().getHostType());
  emit.strips(count, width, [&](Expr at, Lanes lanes) {
    emit.store(op.getValue().convertToDouble(), from + at, lanes);
  });
}

void codegen::emitPad(KernelEmitter &emit, mir::PadOp op) {
  Buffer output = emit.buffer(op.getResult());
  Shape strides = denseStrides(output.layout.sizes);
  const Shape &inner = mir::shapeOf(op.getInput());
  const Shape &low = op.getLow();
  auto fill = [&](const Pointer &from, const Dim &count) {
    fillBorder(emit, op, from, emit.size(count));
  };

  // Within the inside of the earlier axes, an axis has one contiguous slab before its
  // own inside, and one after.
  emit.tasks({1});
  Layout inside(inner, strides);
  Dim start = 0;
  for (int64_t axis = 0; axis < inside.rank(); ++axis) {
    Dim end = low[axis] + inner[axis];
    if (inner[axis] != output.layout.sizes[axis])
      emit.loop(0, emit.size(product(ArrayRef(inner).take_front(axis))), 1, [&](Expr flat) {
        Pointer line =
            output.data + (emit.size(start) + emit.offsetOf(inside, axisRange(0, axis), flat));
        fill(line, low[axis] * strides[axis]);
        fill(line + emit.size(end * strides[axis]),
             (output.layout.sizes[axis] - end) * strides[axis]);
      });
    start = start + low[axis] * strides[axis];
  }
}
