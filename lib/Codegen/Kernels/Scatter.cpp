//===- Scatter.cpp - Updates in place -------------------------------------===//

#include "MapEvaluator.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;

void codegen::emitScatter(KernelEmitter &emit, mir::ScatterOp op) {
  Buffer output = emit.buffer(op.getResult());
  Buffer updates = emit.buffer(op.getUpdates());
  int64_t last = updates.layout.rank() - 1;
  SmallVector<int64_t> rowAxes = axisRange(0, last);
  SmallVector<int64_t> columnAxes = axisRange(std::ssize(rowAxes), last + 1);
  auto extentOf = [&](ArrayRef<int64_t> axes) {
    return emit.size(product(permuted(updates.layout.sizes, axes)));
  };
  // The part of the target's offset that changes along a row, or the part that does not.
  auto offsetAt = [&](const Points &point, bool changing) {
    Expr offset = emit.index(0);
    for (auto [tensor, stride] : llvm::zip(op.getIndices(), output.layout.strides)) {
      Buffer indices = emit.buffer(tensor);
      if ((point.strideIn(indices.layout) != 0) == changing)
        offset = offset +
                 emit.load(indices.data + point.offsetIn(emit, indices.layout)) * emit.size(stride);
    }
    return offset;
  };

  // Updates may collide, so one task applies them all, in order.
  emit.tasks({itc::min(product(updates.layout.sizes), 1)});
  emit.loop(0, extentOf(rowAxes), 1, [&](Expr row) {
    auto pointAt = [&](Expr column) { return Points{{{rowAxes, row}, {columnAxes, column}}, {1}}; };
    Pointer start = output.data + offsetAt(pointAt(0), /*changing=*/false);
    emit.loop(0, extentOf(columnAxes), 1, [&](Expr column) {
      Pointer target = start + offsetAt(pointAt(column), /*changing=*/true);
      Expr value = emit.load(updates.data + pointAt(column).offsetIn(emit, updates.layout));
      if (std::optional<vector::CombiningKind> kind = op.getKind())
        value = {emit,
                 vector::makeArithReduction(emit, emit.getLoc(), *kind, value, emit.load(target))};
      emit.store(value, target);
    });
  });
}
