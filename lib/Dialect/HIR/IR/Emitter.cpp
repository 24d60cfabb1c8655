//===- Emitter.cpp - Creates hir ops, with their types inferred -----------===//

#include "itc/Dialect/HIR/IR/Emitter.h"

#include "itc/Support/Error.h"

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;

namespace itc::hir {

Operation *Emitter::check(Operation *op) const {
  if (!verifies)
    return op;
  std::string message;
  ScopedDiagnosticHandler handler(op->getContext(),
                                  [&](Diagnostic &diagnostic) { message = diagnostic.str(); });
  if (failed(verify(op)))
    fail(message);
  return op;
}

Value Emitter::finish(Operation *op) {
  check(op);
  SmallVector<Value, 1> folded;
  if (failed(builder.tryFold(op, folded)) || folded.empty())
    return op->getResult(0);
  // A rewriter must hear that the op it was told about is gone.
  IRRewriter(builder).eraseOp(op);
  return folded.front();
}

Value Emitter::recreate(Operation *op, ValueRange operands, const Shape &shape) {
  Operation *copy = op->clone();
  copy->setOperands(operands);
  copy->getResult(0).setType(typeOf(op->getResult(0)).withShape(shape));
  return finish(builder.insert(copy));
}

Value Emitter::constant(const Tensor &tensor) {
  MLIRContext *context = builder.getContext();
  return create<ConstantOp>(TensorType::get(context, toShape(tensor.shape()), tensor.type()),
                            toAttribute(context, tensor));
}

Value Emitter::sizes(const Shape &values, const Shape &shape) {
  auto type = TensorType::get(builder.getContext(), shape, ElementType::I64);
  return create<ConstantOp>(type, toAttribute(values, type));
}

Value Emitter::scalar(double value, Value like) {
  TensorType type = typeOf(like);
  return constant(
      Tensor::fromValues(ElementType::F64, Extents(type.getRank(), 1), std::array{value})
          .cast(type.getHostType()));
}

Value Emitter::size(const Dim &value, Value like) {
  TensorType type = typeOf(like);
  return cast(sizes({value}, Shape(type.getRank(), 1)), type.getHostType());
}

Value Emitter::iota(int64_t rank, int64_t axis, const Dim &extent) {
  Shape shape = shapeAlong(rank, axis, extent);
  return create<IotaOp>(TensorType::get(builder.getContext(), shape, ElementType::I64), axis);
}

Value Emitter::unary(UnaryKind kind, Value input) {
  return create<UnaryOp>(typeOf(input), kind, input);
}

Value Emitter::binary(BinaryKind kind, Value lhs, Value rhs) {
  return create<BinaryOp>(typeOf(lhs).withShape(joinShapes({lhs, rhs})), kind, lhs, rhs);
}

Value Emitter::compare(CompareKind kind, Value lhs, Value rhs) {
  auto type = TensorType::get(builder.getContext(), joinShapes({lhs, rhs}), ElementType::Bool);
  return create<CompareOp>(type, kind, lhs, rhs);
}

Value Emitter::select(Value condition, Value lhs, Value rhs) {
  return create<SelectOp>(typeOf(lhs).withShape(joinShapes({condition, lhs, rhs})), condition, lhs,
                          rhs);
}

Value Emitter::cast(Value input, ElementType type) {
  return create<CastOp>(typeOf(input).withElementType(type), input);
}

Value Emitter::reshape(Value input, const Shape &shape) {
  return create<ReshapeOp>(typeOf(input).withShape(shape), input);
}

Value Emitter::transpose(Value input, ArrayRef<int64_t> permutation) {
  return create<TransposeOp>(typeOf(input).withShape(permuted(shapeOf(input), permutation)), input,
                             permutation);
}

Value Emitter::swapAxes(Value input, int64_t first, int64_t second) {
  Extents permutation = axisRange(0, typeOf(input).getRank());
  std::swap(permutation[first], permutation[second]);
  return transpose(input, permutation);
}

Value Emitter::broadcast(Value input, const Shape &shape) {
  return create<BroadcastOp>(typeOf(input).withShape(shape), input);
}

Value Emitter::slice(Value input, const Shape &starts, ArrayRef<int64_t> steps,
                     const Shape &shape) {
  return create<SliceOp>(typeOf(input).withShape(shape), input, starts, steps);
}

Value Emitter::pad(Value input, const Shape &low, const Shape &high, double value) {
  Shape shape = shapeOf(input);
  for (auto [extent, before, after] : llvm::zip_equal(shape, low, high))
    extent = before + extent + after;
  return create<PadOp>(typeOf(input).withShape(shape), input, low, APFloat(value));
}

Value Emitter::concat(ValueRange inputs, int64_t axis) {
  Dim total;
  for (Value input : inputs)
    total = total + shapeOf(input)[axis];
  TensorType first = typeOf(inputs.front());
  return create<ConcatOp>(first.withShape(withExtent(first.getShape(), axis, total)), inputs, axis);
}

Value Emitter::gather(Value data, ValueRange indices) {
  return create<GatherOp>(typeOf(data).withShape(joinShapes(indices)), data, indices);
}

Value Emitter::take(Value data, Value indices, int64_t axis) {
  const Shape &shape = shapeOf(data), &picked = shapeOf(indices);
  int64_t added = std::ssize(picked) - 1, rank = std::ssize(shape) + added;
  Shape aligned(rank, 1);
  llvm::copy(picked, aligned.begin() + axis);

  SmallVector<Value> coordinates;
  for (int64_t source : axisRange(0, std::ssize(shape)))
    coordinates.push_back(source == axis
                              ? reshape(indices, aligned)
                              : iota(rank, source < axis ? source : source + added, shape[source]));
  return gather(data, coordinates);
}

Value Emitter::scatter(Value data, ValueRange indices, Value updates,
                       std::optional<ReduceKind> kind) {
  return create<ScatterOp>(typeOf(data), data, updates, indices,
                           kind ? ReduceKindAttr::get(builder.getContext(), *kind) : nullptr);
}

Value Emitter::sort(Value input, int64_t axis, bool descending) {
  return create<SortOp>(typeOf(input).withElementType(ElementType::I64), input, axis, descending);
}

Value Emitter::reduce(ReduceKind kind, Value input, ArrayRef<int64_t> axes) {
  Shape shape = shapeOf(input);
  for (int64_t axis : axes)
    shape[axis] = 1;
  return create<ReduceOp>(typeOf(input).withShape(shape), kind, input, axes);
}

Value Emitter::mean(Value input, ArrayRef<int64_t> axes) {
  Value total = reduce(ReduceKind::Sum, input, axes);
  return div(total, size(product(permuted(shapeOf(input), axes)), input));
}

Value Emitter::matmul(Value lhs, Value rhs, StringAttr layer) {
  const Shape &right = shapeOf(rhs);
  Shape shape = joinShapes(shapeOf(lhs), Shape(right.begin(), right.end() - 2));
  shape.back() = right.back();
  return create<MatMulOp>(typeOf(lhs).withShape(shape), lhs, rhs, /*bias=*/Value(), layer);
}

Value Emitter::softmax(Value input, int64_t axis) {
  return create<SoftmaxOp>(typeOf(input), input, axis);
}

Value Emitter::norm(Value input, float epsilon, bool centered) {
  return create<NormOp>(typeOf(input), input, APFloat(epsilon), centered);
}

} // namespace itc::hir
