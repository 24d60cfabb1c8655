//===- Indexing.cpp - Ops that take or give indices -----------------------===//

#include "Lowering.h"

using namespace mlir;
using namespace itc;
using namespace itc::lowering;
using hir::shapeOf;
using hir::typeOf;
using mir::Strided;

static constexpr StringLiteral outOfRange = "the index {0} is out of range for an axis of size {1}";

Value lowering::checkIndices(ExprBuilder &builder, Value indices, const Dim &size,
                             StringRef message) {
  mir::CheckIndicesOp::create(builder, indices,
                              hir::DimsAttr::get(builder.getContext(), Shape{size}),
                              builder.getStringAttr(message));
  return mir::buildMap(builder, hir::typeOf(indices), indices, [&](Exprs in) {
    return select(in[0] < 0, in[0] + mir::sizeOf(builder, size), in[0]);
  });
}

Value lowering::lower(ExprBuilder &builder, hir::GatherOp op) {
  // An image whose pixels are picked keeps its channels last.
  int64_t rank = op.getType().getRank();
  Frame frame = typeOf(op.getData()).getRank() == rank ? Frame::of(builder, op.getData())
                                                       : Frame(builder, hir::axisRange(0, rank));
  // An index is the position along an axis of the result, or else one of the inputs.
  SmallVector<std::optional<int64_t>> axes;
  SmallVector<Value> inputs;
  for (auto [index, size] : llvm::zip(op.getIndices(), shapeOf(op.getData()))) {
    std::optional<int64_t> &axis = axes.emplace_back();
    if (auto iota = index.getDefiningOp<hir::IotaOp>()) {
      const Dim &extent = shapeOf(op)[iota.getAxis()];
      if (shapeOf(iota)[iota.getAxis()] == extent && hir::provablyAtMost(extent, size))
        axis = frame.enterAxis(iota.getAxisAttr().getInt());
    }
    if (!axis)
      inputs.push_back(frame.enter(checkIndices(builder, index, size, outOfRange)));
  }
  return frame.leave(mir::buildMap(builder, frame.enter(op.getType()), inputs, [&](Exprs in) {
    const Expr *next = in.begin();
    return mir::elementOf(builder, op.getData(),
                          llvm::map_to_vector(axes, [&](std::optional<int64_t> axis) {
                            return axis ? mir::indexAlong(builder, *axis) : *next++;
                          }));
  }));
}

Value lowering::lower(ExprBuilder &builder, hir::ScatterOp op) {
  SmallVector<Value> indices;
  for (auto [index, size] : llvm::zip(op.getIndices(), shapeOf(op)))
    indices.push_back(mir::buildBroadcast(builder, checkIndices(builder, index, size, outOfRange),
                                          shapeOf(op.getUpdates())));
  vector::CombiningKindAttr combiner;
  if (std::optional<hir::ReduceKind> kind = op.getKind())
    combiner = vector::CombiningKindAttr::get(op.getContext(),
                                              combiningKind(*kind, op.getType().getHostType()));
  return mir::ScatterOp::create(builder, op.getType(), op.getData(), op.getUpdates(), indices,
                                combiner);
}

/// A signed 64-bit integer that orders as `hir.sort` orders `x`.
static Expr sortingKey(ExprBuilder &builder, Expr x, ElementType type) {
  Type wide = builder.getI64Type();
  if (isSignedInteger(type))
    return x.convert<arith::ExtSIOp>(wide);
  if (!isFloat(type))
    return Expr::combine<arith::XOrIOp>(x.convert<arith::ExtUIOp>(wide), INT64_MIN);
  unsigned width = x.getType().getIntOrFloatBitWidth();
  Expr bits = x.convert<arith::BitcastOp>(builder.getIntegerType(width));
  Expr magnitude = bits & llvm::maxIntN(width);
  return select(equal(x, x), select(bits < 0, 0 - magnitude, magnitude), llvm::maxIntN(width))
      .convert<arith::ExtSIOp>(wide);
}

Value lowering::lower(ExprBuilder &builder, hir::SortOp op) {
  Value keys = mir::buildMap(
      builder, op.getType().withShape(shapeOf(op.getInput())), op.getInput(), [&](Exprs in) {
        Expr key = sortingKey(builder, in[0], typeOf(op.getInput()).getHostType());
        return op.getDescending() ? -1 - key : key;
      });
  return mir::SortOp::create(builder, op.getType(), keys, op.getAxis());
}

bool lowering::hasFewTaps(hir::ResizeOp op) {
  constexpr int64_t mostTaps = 16;
  int64_t taps = shapeOf(op.getIndices()).back().constant().value_or(0);
  return taps > 0 && taps <= mostTaps;
}

Value lowering::lower(ExprBuilder &builder, hir::ResizeOp op) {
  Frame frame = Frame::of(builder, op.getInput());
  Value input = frame.enter(op.getInput());
  int64_t rank = op.getType().getRank(), axis = frame.enterAxis(op.getAxisAttr().getInt());
  Value indices = checkIndices(builder, op.getIndices(), shapeOf(input)[axis], outOfRange);
  const Dim &length = shapeOf(indices).front();

  SmallVector<Value> columns;
  for (int64_t tap : llvm::seq(shapeOf(indices).back().estimate()))
    for (Value table : {indices, Value(op.getWeights())}) {
      auto [base, layout] = Strided::of(table);
      Value column = Strided{base, layout.slice({0, tap}, {length, 1})}.build(builder);
      columns.push_back(mir::buildReshape(builder, column, hir::shapeAlong(rank, axis, length)));
    }
  return frame.leave(mir::buildMap(builder, frame.enter(op.getType()), columns, [&](Exprs in) {
    auto point = llvm::map_to_vector(llvm::seq(rank),
                                     [&](int64_t each) { return mir::indexAlong(builder, each); });
    Expr sum = 0;
    for (; !in.empty(); in = in.drop_front(2)) {
      point[axis] = in[0];
      sum = fma(mir::elementOf(builder, input, point), in[1], sum);
    }
    return sum;
  }));
}
