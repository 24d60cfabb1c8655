//===- Scan.cpp - Running totals ------------------------------------------===//

#include "MapEvaluator.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;

/// Elements in a task: a few microseconds of work.
static constexpr int64_t elementsPerTask = 4096;

void codegen::emitScan(KernelEmitter &emit, mir::ScanOp op) {
  Buffer input = emit.buffer(op.getInput());
  Buffer output = emit.buffer(op.getResult());
  const Shape &shape = input.layout.sizes;
  int64_t axis = op.getAxisAttr().getInt();
  SmallVector<int64_t> others = axisRange(0, input.layout.rank());
  llvm::erase(others, axis);
  Dim lines = product(permuted(shape, others));

  Dim linesPerTask = itc::max(floorDiv(elementsPerTask, itc::max(shape[axis], 1)), 1);
  Expr first = emit.tasks({ceilDiv(lines, linesPerTask)})[0] * emit.size(linesPerTask);
  emit.loop(first, min(first + emit.size(linesPerTask), emit.size(lines)), 1, [&](Expr line) {
    Expr identity = mir::identityOf(emit, op.getKind(), input.data.element);
    emit.loop(0, emit.size(shape[axis]), 1, identity, [&](Expr position, Exprs sofar) {
      Points point{{{others, line}, {{axis}, position}}, {1}};
      Expr value = emit.load(input.data + point.offsetIn(emit, input.layout));
      Expr total(emit,
                 vector::makeArithReduction(emit, emit.getLoc(), op.getKind(), value, sofar[0]));
      emit.store(total, output.data + point.offsetIn(emit, output.layout));
      return ExprList{total};
    });
  });
}
