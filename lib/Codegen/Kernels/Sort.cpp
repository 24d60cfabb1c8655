//===- Sort.cpp - A stable merge sort of indices --------------------------===//

#include "Kernels.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;

/// Elements in a task: a few microseconds of work.
static constexpr int64_t elementsPerTask = 512;

/// Merges each pair of sorted runs of `run` indices, without a branch.
static void mergeRuns(Emitter &emit, const Pointer &from, const Pointer &to, Expr length, Expr run,
                      function_ref<Expr(Expr)> keyOf) {
  emit.loop(0, length, run * 2, [&](Expr begin) {
    Expr middle = min(begin + run, length), end = min(middle + run, length);
    emit.loop(begin, end, 1, {begin, middle}, [&](Expr place, Exprs next) {
      Expr left = emit.load(from + min(next[0], end - 1));
      Expr right = emit.load(from + min(next[1], end - 1));
      Expr takesLeft = (next[0] < middle) & ((next[1] >= end) | (keyOf(left) <= keyOf(right)));
      emit.store(select(takesLeft, left, right), to + place);
      return ExprList{select(takesLeft, next[0] + 1, next[0]),
                      select(takesLeft, next[1], next[1] + 1)};
    });
  });
}

void codegen::emitSort(KernelEmitter &emit, mir::SortOp op) {
  Buffer keys = emit.buffer(op.getInput());
  Buffer output = emit.buffer(op.getResult());
  int64_t axis = op.getAxisAttr().getInt();
  SmallVector<int64_t> others = axisRange(0, keys.layout.rank());
  llvm::erase(others, axis);
  Dim lines = product(permuted(keys.layout.sizes, others)), extent = keys.layout.sizes[axis];

  // Passes alternate between the two halves of the scratch memory. An index takes the
  // room of two floats.
  Pointer orders = emit.scratch(extent * 4).as(emit.getI64Type());
  Expr length = emit.size(extent);
  auto orderAfter = [&](Expr passes) { return orders + (passes & 1) * length; };
  Expr passes = 64 - max(length - 1, 0).apply<math::CountLeadingZerosOp>();

  Dim linesPerTask = itc::max(floorDiv(elementsPerTask, itc::max(extent, 1)), 1);
  Expr first = emit.tasks({ceilDiv(lines, linesPerTask)})[0] * emit.size(linesPerTask);
  emit.loop(first, min(first + emit.size(linesPerTask), emit.size(lines)), 1, [&](Expr line) {
    auto at = [&](const Buffer &buffer, Expr index) {
      return buffer.data + emit.offsetOf(buffer.layout, others, line) +
             index * emit.size(buffer.layout.strides[axis]);
    };
    emit.loop(0, length, 1, [&](Expr index) { emit.store(index, orders + index); });
    emit.loop(0, passes, 1, [&](Expr pass) {
      mergeRuns(emit, orderAfter(pass), orderAfter(pass + 1), length,
                Expr::combine<arith::ShLIOp>(1, pass),
                [&](Expr index) { return emit.load(at(keys, index)); });
    });
    emit.loop(0, length, 1, [&](Expr index) {
      emit.store(emit.load(orderAfter(passes) + index), at(output, index));
    });
  });
}
