//===- Constants.cpp - Between host tensors and attributes ----------------===//

#include "itc/Dialect/HIR/IR/Evaluate.h"

using namespace mlir;

namespace itc::hir {

WeightStore &getWeightStore(MLIRContext *context) {
  return context->getOrLoadDialect<HIRDialect>()->getWeightStore();
}

Attribute toAttribute(MLIRContext *context, const Tensor &tensor) {
  if (tensor.size() > maxInlineElements)
    return BlobAttr::get(context, getWeightStore(context).add(tensor));
  auto type = RankedTensorType::get(tensor.shape(), toMLIRType(context, tensor.type()));
  // MLIR packs Booleans into bits.
  if (tensor.type() == ElementType::Bool)
    return DenseElementsAttr::get(type, ArrayRef(tensor.values<bool>().data(), tensor.size()));
  return DenseElementsAttr::getFromRawBuffer(
      type, {reinterpret_cast<const char *>(tensor.data()), tensor.bytes().size()});
}

Attribute toAttribute(const Shape &sizes, TensorType type) {
  std::optional<Extents> values = toExtents(sizes);
  if (!values)
    return DimsAttr::get(type.getContext(), sizes);
  return toAttribute(type.getContext(),
                     Tensor::fromValues(type.getHostType(), *toExtents(type.getShape()), *values));
}

Tensor toTensor(Attribute attribute, TensorType type) {
  Extents shape = *toExtents(type.getShape());
  ElementType elementType = type.getHostType();
  if (auto blob = dyn_cast<BlobAttr>(attribute))
    return getWeightStore(type.getContext()).get(blob.getContentName().str(), elementType, shape);

  auto dense = cast<DenseElementsAttr>(attribute);
  if (elementType == ElementType::Bool)
    return Tensor::fromValues(elementType, shape, llvm::to_vector(dense.getValues<bool>()));
  ByteSpan bytes = std::as_bytes(std::span(dense.getRawData()));
  if (dense.isSplat())
    return Tensor::fromBytes(elementType, {}, bytes).strided(shape, Extents(shape.size(), 0));
  return Tensor::fromBytes(elementType, shape, bytes);
}

bool isConstant(Value value) {
  auto constant = value.getDefiningOp<ConstantOp>();
  return constant && !isa<DimsAttr>(constant.getValue());
}

std::optional<Tensor> getConstant(Value value) {
  if (!isConstant(value))
    return std::nullopt;
  return toTensor(value.getDefiningOp<ConstantOp>().getValue(), typeOf(value));
}

static bool hasAtMost(int64_t limit, Value value) {
  std::optional<int64_t> count = product(shapeOf(value)).constant();
  return count && *count <= limit && toExtents(shapeOf(value));
}

std::optional<Tensor> expandConstant(Value value, int64_t limit) {
  Operation *op = value.getDefiningOp();
  if (!isa_and_present<IotaOp, BroadcastOp>(op) || !hasAtMost(limit, value))
    return getConstant(value);
  if (isa<IotaOp>(op))
    return evaluate(op, {});
  if (std::optional<Tensor> input = expandConstant(op->getOperand(0), limit))
    return evaluate(op, {&*input, 1});
  return std::nullopt;
}

std::optional<Shape> getDims(Value value) {
  ElementType type = typeOf(value).getHostType();
  if (isFloat(type) || type == ElementType::U64 || !hasAtMost(maxInlineElements, value))
    return std::nullopt;
  if (std::optional<Tensor> tensor = expandConstant(value))
    return toShape(tensor->toVector<int64_t>());
  if (auto constant = value.getDefiningOp<ConstantOp>())
    return cast<DimsAttr>(constant.getValue()).getValue();
  return std::nullopt;
}

std::optional<Tensor> getUniform(Value value) {
  if (auto broadcast = value.getDefiningOp<BroadcastOp>())
    return getUniform(broadcast.getInput());
  std::optional<Tensor> tensor = getConstant(value);
  if (!tensor || tensor->size() == 0)
    return std::nullopt;
  ByteSpan bytes = tensor->bytes();
  size_t width = byteWidth(tensor->type());
  if (!std::ranges::equal(bytes.subspan(width), bytes.first(bytes.size() - width)))
    return std::nullopt;
  return Tensor::fromBytes(tensor->type(), {}, bytes.first(width));
}

std::optional<double> getSplat(Value value) {
  if (std::optional<Tensor> element = getUniform(value))
    return element->at<double>(0);
  return std::nullopt;
}

} // namespace itc::hir
