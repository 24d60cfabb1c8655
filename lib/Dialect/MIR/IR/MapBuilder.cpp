//===- MapBuilder.cpp - Building mir.map from expressions -----------------===//

#include "itc/Dialect/MIR/IR/MapBuilder.h"

using namespace mlir;
using namespace itc;
using namespace itc::mir;

/// The value of a constant, or of a view of one, whose elements are all equal.
static TypedAttr getSplat(Value tensor) {
  auto constant = Strided::of(tensor).base.getDefiningOp<ConstantOp>();
  auto splat = constant && !constant.getVariable()
                   ? dyn_cast<SplatElementsAttr>(constant.getValue())
                   : nullptr;
  if (!splat)
    return {};
  if (isa<FloatType>(splat.getElementType()))
    return splat.getSplatValue<FloatAttr>();
  return IntegerAttr::get(scalarTypeOf(typeOf(tensor)), splat.getSplatValue<APInt>());
}

MapOp mir::buildMap(ExprBuilder &builder, const Shape &domain, std::optional<int64_t> axis,
                    ValueRange inputs, TypeRange results,
                    function_ref<SmallVector<Expr>(Exprs)> body) {
  SmallVector<Value> operands;
  for (Value input : inputs) {
    Shape aligned = shapeOf(input);
    aligned.insert(aligned.begin(), domain.size() - aligned.size(), 1);
    if (!getSplat(input))
      operands.push_back(buildReshape(builder, input, aligned));
  }
  auto map =
      MapOp::create(builder, results, operands, hir::DimsAttr::get(builder.getContext(), domain),
                    axis ? builder.getI64IntegerAttr(*axis) : nullptr);

  OpBuilder::InsertionGuard guard(builder);
  Block *block = builder.createBlock(&map.getRegion());
  SmallVector<Expr> elements;
  for (Value input : inputs) {
    if (TypedAttr splat = getSplat(input))
      elements.emplace_back(builder, arith::ConstantOp::create(builder, splat));
    else
      elements.emplace_back(builder,
                            block->addArgument(scalarTypeOf(typeOf(input)), builder.getLoc()));
  }
  YieldOp::create(builder, llvm::to_vector_of<Value>(body(elements)));
  return map;
}

Value mir::buildMap(ExprBuilder &builder, hir::TensorType result, ValueRange inputs,
                    function_ref<Expr(Exprs)> body) {
  auto single = [&](Exprs elements) { return SmallVector<Expr>{body(elements)}; };
  return buildMap(builder, result.getShape(), std::nullopt, inputs, result, single).getResult(0);
}

Value mir::buildCopy(ExprBuilder &builder, Value value) {
  return buildMap(builder, typeOf(value), value, [](Exprs elements) { return elements[0]; });
}

Value mir::makeDense(ExprBuilder &builder, Value value) {
  return Strided::of(value).layout.isDense() ? value : buildCopy(builder, value);
}

Value mir::buildReshape(ExprBuilder &builder, Value value, const Shape &shape) {
  if (shapeOf(value) == shape)
    return value;
  Strided source = Strided::of(value);
  if (std::optional<Layout> layout = source.layout.reshape(shape))
    return Strided{source.base, *layout}.build(builder);
  return Strided{buildCopy(builder, value), Layout::dense(shape)}.build(builder);
}

Value mir::buildBroadcast(ExprBuilder &builder, Value value, const Shape &shape) {
  auto [base, layout] = Strided::of(value);
  layout.strides.insert(layout.strides.begin(), shape.size() - layout.strides.size(), 0);
  return Strided{base, layout.broadcast(shape)}.build(builder);
}

Expr mir::indexAlong(ExprBuilder &builder, int64_t axis) {
  return {builder, IndexOp::create(builder, axis)};
}

Expr mir::sizeOf(ExprBuilder &builder, const Dim &size) {
  if (std::optional<int64_t> value = size.constant())
    return constant(builder, builder.getI64Type(), *value);
  return {builder, SizeOp::create(builder, hir::DimsAttr::get(builder.getContext(), Shape{size}))};
}

Expr mir::elementOf(ExprBuilder &builder, Value tensor, Exprs indices) {
  return {builder, ElementOp::create(builder, scalarTypeOf(typeOf(tensor)), tensor,
                                     llvm::to_vector_of<Value>(indices))};
}

Expr mir::reduce(ExprBuilder &builder, vector::CombiningKind kind, Expr value) {
  return {builder, ReduceOp::create(builder, kind, value.getValue())};
}
