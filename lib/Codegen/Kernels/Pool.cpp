//===- Pool.cpp - Sums and maxima over windows ----------------------------===//

#include "Window.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;
using namespace itc::mir;

namespace {
class Pool : public Window {
public:
  Pool(KernelEmitter &emit, const Step &step, PoolOp op)
      : Window(emit, step, {op.getWindow(), 1}, op.getStrides(), op.getDilations()),
        kind(op.getKind()) {}

private:
  Expr initial(Expr, int64_t width) override {
    return identityOf(emit, kind, VectorType::get(width, emit.getF32Type()));
  }
  Expr add(Expr sums, Expr inputs, Expr, Expr) override {
    if (kind == vector::CombiningKind::ADD)
      return sums + inputs;
    // `max` keeps a NaN that is already in the sums.
    return select(equal(inputs, inputs), max(inputs, sums), inputs);
  }

  vector::CombiningKind kind;
};

/// Compares bytes as they are, four times as many in a register.
class ByteMaximum final : public Window {
public:
  ByteMaximum(KernelEmitter &emit, const Step &step, PoolOp op)
      : Window(emit, step, {op.getWindow(), 4}, op.getStrides(), op.getDilations()) {}

private:
  static Expr larger(Expr lhs, Expr rhs) { return Expr::combine<arith::MaxUIOp>(lhs, rhs); }

  Expr initial(Expr, int64_t width) override { return emit.splat(0, width, emit.getI8Type()); }
  Expr prepare(Exprs lines) override {
    return llvm::accumulate(lines.drop_front(), lines.front(), larger);
  }
  Expr add(Expr sums, Expr inputs, Expr, Expr) override { return larger(sums, inputs); }
  Expr toFloats(Expr sums) override { return emit.toFloat(sums, /*isUnsigned=*/true); }
};
} // namespace

void codegen::emitPool(KernelEmitter &emit, const Step &step) {
  auto op = cast<PoolOp>(step.op);
  if (typeOf(op.getInput()).getHostType() == ElementType::U8 &&
      op.getKind() != vector::CombiningKind::ADD)
    ByteMaximum(emit, step, op).emitBody(4);
  else
    Pool(emit, step, op).emitBody(2);
}
