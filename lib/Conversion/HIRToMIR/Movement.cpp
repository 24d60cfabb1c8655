//===- Movement.cpp - Ops that make or move elements ----------------------===//

#include "Lowering.h"

using namespace mlir;
using namespace itc;
using namespace itc::lowering;
using hir::shapeOf;
using mir::Strided;

Value lowering::lower(ExprBuilder &builder, hir::ConstantOp op) {
  auto dims = dyn_cast<hir::DimsAttr>(op.getValue());
  if (!dims)
    return mir::ConstantOp::create(builder, op.getType(), op.getValue(), /*variable=*/nullptr);
  const Shape &sizes = dims.getValue();
  Value list = mir::buildMap(builder, op.getType().withShape({std::ssize(sizes)}), {}, [&](Exprs) {
    Expr position = mir::indexAlong(builder, 0);
    Expr value = mir::sizeOf(builder, sizes.front());
    for (auto [index, size] : llvm::drop_begin(llvm::enumerate(sizes)))
      value = select(equal(position, index), mir::sizeOf(builder, size), value);
    return value.convert<arith::TruncIOp>(mir::scalarTypeOf(op.getType()));
  });
  return mir::buildReshape(builder, list, shapeOf(op));
}

Value lowering::lower(ExprBuilder &builder, hir::IotaOp op) {
  return mir::buildMap(builder, op.getType(), {},
                       [&](Exprs) { return mir::indexAlong(builder, op.getAxisAttr().getInt()); });
}

Value lowering::lower(ExprBuilder &builder, hir::ReshapeOp op) {
  return mir::buildReshape(builder, op.getInput(), shapeOf(op));
}

Value lowering::lower(ExprBuilder &builder, hir::TransposeOp op) {
  return Frame(builder, op.getPermutation().vec()).enter(op.getInput());
}

Value lowering::lower(ExprBuilder &builder, hir::BroadcastOp op) {
  return mir::buildBroadcast(builder, op.getInput(), shapeOf(op));
}

Value lowering::lower(ExprBuilder &builder, hir::SliceOp op) {
  auto [base, layout] = Strided::of(op.getInput());
  return Strided{base, layout.slice(op.getStarts(), shapeOf(op), op.getSteps())}.build(builder);
}

Value lowering::lower(ExprBuilder &builder, hir::PadOp op) {
  Frame frame = Frame::of(builder, op.getInput());
  return frame.leave(mir::PadOp::create(
      builder, frame.enter(op.getType()), frame.enter(op.getInput()),
      hir::DimsAttr::get(op.getContext(), frame.enter(op.getLow())), op.getValueAttr()));
}

Value lowering::lower(ExprBuilder &builder, hir::ConcatOp op) {
  Frame frame = Frame::of(builder, op.getInputs().front());
  auto parts = llvm::map_to_vector(op.getInputs(), [&](Value part) { return frame.enter(part); });
  return frame.leave(mir::ConcatOp::create(builder, frame.enter(op.getType()), parts,
                                           frame.enterAxis(op.getAxisAttr().getInt())));
}
