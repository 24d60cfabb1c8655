//===- RowBlock.cpp - Where a task's rows lie in each tensor --------------===//

#include "RowBlock.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;

RowBlock::RowBlock(Emitter &emit, ArrayRef<Dim> sizes, Expr first, Expr count, int64_t capacity)
    : emit(emit), sizes(sizes.begin(), sizes.end()), first(first), count(count), capacity(capacity),
      anchor(arith::ConstantIntOp::create(emit, 0, /*width=*/1)) {}

Layout RowBlock::layoutFor(ArrayRef<Dim> strides) const {
  return {sizes, {strides.begin(), strides.begin() + sizes.size()}};
}

void RowBlock::fill(const Pointer &table, const Layout &layout) {
  // Rows are evenly spaced along a line, which takes in as many axes as it can.
  SmallVector<int64_t> axes = axisRange(0, layout.rank());
  ArrayRef<int64_t> along = axes;
  while (!layout.mergedStride(along))
    along = along.drop_front();
  Dim length = product(permuted(sizes, along));
  Expr stride = emit.size(layout.mergedStride(along).value_or(0));
  emit.loopWhile(
      emit.index(0), [&](Exprs done) { return done[0] < count; },
      [&](Exprs done) {
        Expr row = first + done[0], start = emit.offsetOf(layout, axes, row), end = count;
        if (along.size() < axes.size())
          end = min(end, done[0] + emit.size(length) - emit.divide(row, length).second);
        emit.loop(done[0], end, 1,
                  [&](Expr next) { emit.store(start + (next - done[0]) * stride, table + next); });
        return ExprList{end};
      });
}

Pointer RowBlock::tableFor(ArrayRef<Dim> strides) {
  Layout layout = layoutFor(strides);
  for (const auto &[known, table] : tables)
    if (known == layout.strides)
      return table;
  OpBuilder::InsertionGuard guard(emit);
  emit.setInsertionPoint(anchor);
  Pointer table = emit.stack(emit.getI64Type(), capacity);
  fill(table, layout);
  return tables.emplace_back(layout.strides, table).second;
}

Expr RowBlock::offsetOf(ArrayRef<Dim> strides, Expr row) {
  if (std::optional<Dim> stride = layoutFor(strides).mergedStride(axisRange(0, std::ssize(sizes))))
    return row * emit.size(*stride);
  return emit.load(tableFor(strides) + (row - first));
}
