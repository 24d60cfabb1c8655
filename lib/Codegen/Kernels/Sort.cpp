//===- Sort.cpp - A stable merge sort of indices --------------------------===//
//
// Where only the first few are wanted, candidates gather in a buffer of twice that
// many. Each time it fills, it is sorted and cut, and its last key then turns most
// later elements away.
//
//===----------------------------------------------------------------------===//

#include "Kernels.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;

/// Elements in a task: a few microseconds of work.
static constexpr int64_t sortedPerTask = 512;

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

/// Sorts `length` indices, with room for as many after them, and puts the first `count`
/// back.
static void sortIndices(Emitter &emit, const Pointer &indices, Expr length, Expr count,
                        function_ref<Expr(Expr)> keyOf) {
  auto after = [&](Expr passes) { return indices + (passes & 1) * length; };
  Expr passes = 64 - (length - 1).apply<math::CountLeadingZerosOp>();
  emit.loop(0, passes, 1, [&](Expr pass) {
    mergeRuns(emit, after(pass), after(pass + 1), length, Expr::combine<arith::ShLIOp>(1, pass),
              keyOf);
  });
  emit.loop(0, count, 1,
            [&](Expr place) { emit.store(emit.load(after(passes) + place), indices + place); });
}

void codegen::emitSort(KernelEmitter &emit, mir::SortOp op) {
  Buffer keys = emit.buffer(op.getInput());
  Buffer output = emit.buffer(op.getResult());
  int64_t axis = op.getAxisAttr().getInt();
  SmallVector<int64_t> others = axisRange(0, keys.layout.rank());
  llvm::erase(others, axis);
  Dim lines = product(permuted(keys.layout.sizes, others)), extent = keys.layout.sizes[axis];
  Dim wanted = itc::min(output.layout.sizes[axis], extent), capacity = itc::min(wanted * 2, extent);

  // An index takes the room of two floats.
  Pointer candidates = emit.scratch(capacity * 4).as(emit.getI64Type());
  Pointer held = emit.stack(emit.getI64Type(), 1), threshold = emit.stack(emit.getI64Type(), 1);
  Expr length = emit.size(extent), count = emit.size(wanted);

  Dim linesPerTask = itc::max(floorDiv(sortedPerTask, itc::max(extent, 1)), 1);
  Dim tasks = ceilDiv(lines, linesPerTask) * itc::min(wanted, 1);
  Expr first = emit.tasks({tasks})[0] * emit.size(linesPerTask);
  emit.loop(first, min(first + emit.size(linesPerTask), emit.size(lines)), 1, [&](Expr line) {
    auto at = [&](const Buffer &buffer, Expr index) {
      return buffer.data + emit.offsetOf(buffer.layout, others, line) +
             index * emit.size(buffer.layout.strides[axis]);
    };
    auto keyOf = [&](Expr index) { return emit.load(at(keys, index)); };
    emit.store(0, held);
    emit.store(INT64_MAX, threshold);
    emit.loop(0, length, 1, [&](Expr index) {
      Expr filled = emit.load(held);
      emit.store(index, candidates + filled);
      filled = select(keyOf(index) <= emit.load(threshold), filled + 1, filled);
      emit.store(filled, held);
      emit.when(equal(filled, emit.size(capacity)) | equal(index + 1, length), [&] {
        sortIndices(emit, candidates, filled, count, keyOf);
        emit.store(count, held);
        // A later element with the same key comes too late.
        emit.store(max(keyOf(emit.load(candidates + (count - 1))), INT64_MIN + 1) - 1, threshold);
      });
    });
    emit.loop(0, count, 1,
              [&](Expr place) { emit.store(emit.load(candidates + place), at(output, place)); });
  });
}
