//===- Reductions.cpp - Reductions, scans, softmax and norms --------------===//

#include "Lowering.h"

using namespace mlir;
using namespace itc;
using namespace itc::lowering;
using hir::shapeOf;
using hir::typeOf;
using vector::CombiningKind;

CombiningKind lowering::combiningKind(hir::ReduceKind kind, ElementType type) {
  switch (kind) {
  case hir::ReduceKind::Sum:
    return CombiningKind::ADD;
  case hir::ReduceKind::Prod:
    return CombiningKind::MUL;
  case hir::ReduceKind::Min:
    return isFloat(type)           ? CombiningKind::MINIMUMF
           : isSignedInteger(type) ? CombiningKind::MINSI
                                   : CombiningKind::MINUI;
  case hir::ReduceKind::Max:
    return isFloat(type)           ? CombiningKind::MAXIMUMF
           : isSignedInteger(type) ? CombiningKind::MAXSI
                                   : CombiningKind::MAXUI;
  }
  llvm_unreachable("unknown reduce kind");
}

/// A map over `input` with one result, which may reduce along `axis`.
static Value buildAlong(ExprBuilder &builder, Value input, int64_t axis, const Shape &result,
                        function_ref<Expr(Expr)> body) {
  return mir::buildMap(builder, shapeOf(input), axis, input, typeOf(input).withShape(result),
                       [&](Exprs in) { return SmallVector<Expr>{body(in[0])}; })
      .getResult(0);
}

Value lowering::lower(ExprBuilder &builder, hir::ReduceOp op) {
  Frame frame = Frame::of(builder, op.getInput());
  Value value = frame.enter(op.getInput());
  auto axes =
      llvm::map_to_vector(op.getAxes(), [&](int64_t axis) { return frame.enterAxis(axis); });
  llvm::sort(axes);
  CombiningKind kind = combiningKind(op.getKind(), op.getType().getHostType());
  while (!axes.empty()) {
    // Neighbouring axes are reduced as one.
    Shape shape = shapeOf(value);
    int64_t axis = axes.pop_back_val();
    for (; !axes.empty() && axes.back() == axis - 1; axis = axes.pop_back_val())
      shape[axis - 1] = shape[axis - 1] * std::exchange(shape[axis], 1);
    value = buildAlong(builder, mir::buildReshape(builder, value, shape), axis,
                       hir::withExtent(shape, axis, 1),
                       [&](Expr x) { return mir::reduce(builder, kind, x); });
  }
  return frame.leave(value);
}

Value lowering::lower(ExprBuilder &builder, hir::ScanOp op) {
  return mir::ScanOp::create(builder, op.getType(),
                             combiningKind(op.getKind(), op.getType().getHostType()), op.getInput(),
                             op.getAxis());
}

Value lowering::lower(ExprBuilder &builder, hir::SoftmaxOp op) {
  Frame frame = Frame::of(builder, op.getInput());
  return frame.leave(buildAlong(
      builder, frame.enter(op.getInput()), frame.enterAxis(op.getAxisAttr().getInt()),
      frame.enter(shapeOf(op)), [&](Expr x) {
        Expr power = (x - mir::reduce(builder, CombiningKind::MAXNUMF, x)).apply<math::ExpOp>();
        return power * (1 / mir::reduce(builder, CombiningKind::ADD, power));
      }));
}

Value lowering::lower(ExprBuilder &builder, hir::NormOp op) {
  Frame frame = Frame::of(builder, op.getInput());
  return frame.leave(buildAlong(
      builder, frame.enter(op.getInput()), frame.enterAxis(op.getType().getRank() - 1),
      frame.enter(shapeOf(op)), [&](Expr x) {
        Expr count =
            mir::sizeOf(builder, shapeOf(op).back()).convert<arith::SIToFPOp>(builder.getF32Type());
        auto mean = [&](Expr value) {
          return mir::reduce(builder, CombiningKind::ADD, value) / count;
        };
        if (op.getCentered())
          x = x - mean(x);
        return x * (1 / (mean(x * x) + op.getEpsilon().convertToFloat()).apply<math::SqrtOp>());
      }));
}
