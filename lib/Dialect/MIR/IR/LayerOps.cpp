//===- LayerOps.cpp - Weights, layers and quantization --------------------===//

#include "Verification.h"

using namespace mlir;
using namespace itc;
using namespace itc::mir;

//===----------------------------------------------------------------------===//
// WeightOp
//===----------------------------------------------------------------------===//

void WeightOp::build(OpBuilder &builder, OperationState &state, StringRef name,
                     const Tensor &tensor) {
  MLIRContext *context = builder.getContext();
  auto &properties = state.getOrAddProperties<Properties>();
  properties.sym_name = builder.getStringAttr(name);
  properties.type =
      TypeAttr::get(hir::TensorType::get(context, toShape(tensor.shape()), tensor.type()));
  properties.value = hir::toAttribute(context, tensor);
}

Tensor WeightOp::getTensor() { return hir::toTensor(getValue(), getType()); }

void WeightOp::setTensor(const Tensor &tensor) {
  setType(getType().withElementType(tensor.type()));
  setValueAttr(hir::toAttribute(getContext(), tensor.reshaped(getExtents())));
}

Extents WeightOp::getExtents() { return toExtents(getType().getShape()).value_or(Extents()); }

LogicalResult WeightOp::verify() {
  if (failed(verifyConstant(*this, getValue(), getType())))
    return failure();
  if (getType().getRank() < 2 || getSize() == 0)
    return emitOpError("expected some elements on two or more axes, but found ") << getType();
  if (!llvm::is_contained({ElementType::F32, ElementType::F16, ElementType::I8},
                          getType().getHostType()))
    return emitOpError("expected f32, f16 or i8 elements, but found ")
           << getType().getElementType();
  if (uint64_t bits = getBits().value_or(8); (bits < 2 || bits > 8) && bits != 16 && bits != 32)
    return emitOpError("expected 2 to 8, 16 or 32 bits, but found ") << bits;
  if (uint64_t bits = getActivationBits().value_or(8); bits != 8 && bits != 16 && bits != 32)
    return emitOpError("expected 8, 16 or 32 activation bits, but found ") << bits;
  if (getStepAttr() && !(getStepAttr().getValueAsDouble() > 0))
    return emitOpError("expected a positive step, but found ") << getStepAttr();
  return success();
}

//===----------------------------------------------------------------------===//
// Layers
//===----------------------------------------------------------------------===//

Value LayerOpInterface::getBias() {
  return getBiasMutable().empty() ? Value() : getBiasMutable()[0].get();
}

StringRef LayerOpInterface::getLayerName() {
  return getLayerAttr() ? getLayerAttr().getValue() : getWeightAttr().getValue();
}

WeightOp LayerOpInterface::lookupWeight() {
  return SymbolTable::lookupNearestSymbolFrom<WeightOp>(*this, getWeightAttr());
}

SmallVector<LayerOpInterface> mir::layersOf(ModuleOp module) {
  SmallVector<LayerOpInterface> layers;
  module.walk([&](LayerOpInterface layer) { layers.push_back(layer); });
  return layers;
}

/// Finds a layer's weight, and checks its rank and the bias.
static FailureOr<WeightOp> verifyWeight(LayerOpInterface layer, SymbolTableCollection &symbols,
                                        size_t rank, size_t biasAxis = 0) {
  auto weight = symbols.lookupNearestSymbolFrom<WeightOp>(layer, layer.getWeightAttr());
  if (!weight)
    return layer.emitOpError("expected ") << layer.getWeightAttr() << " to be a mir.weight";
  const Shape &shape = weight.getType().getShape();
  if (failed(verifyCount(layer, "weight axes", rank, shape.size())) ||
      (layer.getBias() && failed(verifyType(layer, "bias", layer.getBias(), {shape[biasAxis]}))))
    return failure();
  return weight;
}

/// The type of quantized activations that `value` has, or else should have.
static ElementType quantizedTypeOf(Value value) {
  return typeOf(value).getHostType() == ElementType::U16 ? ElementType::U16 : ElementType::U8;
}

/// The input has `channels` floats, which may be quantized if the weight is integer.
static LogicalResult verifyInput(LayerOpInterface layer, WeightOp weight, const Dim &channels) {
  Value input = layer.getInput();
  ElementType type = typeOf(input).getHostType();
  bool integer = weight.getType().getHostType() == ElementType::I8 &&
                 (type == quantizedTypeOf(input) || type == ElementType::I16);
  if (failed(verifyContiguousRows(layer, input)))
    return failure();
  return verifyType(layer, "input", input, withLast(shapeOf(input), channels),
                    integer ? type : ElementType::F32);
}

LogicalResult MatMulOp::verifySymbolUses(SymbolTableCollection &symbols) {
  FailureOr<WeightOp> weight = verifyWeight(*this, symbols, 2);
  if (failed(weight) || failed(verifyInput(*this, *weight, weight->getExtents()[1])))
    return failure();
  return verifyType(*this, "result", getResult(),
                    withLast(shapeOf(getInput()), weight->getExtents()[0]));
}

LogicalResult ConvOp::verifySymbolUses(SymbolTableCollection &symbols) {
  FailureOr<WeightOp> weight = verifyWeight(*this, symbols, getStrides().size() + 2);
  if (failed(weight))
    return failure();
  Extents shape = weight->getExtents();
  auto groups = static_cast<int64_t>(getGroups());
  if (groups < 1 || shape.front() % groups != 0)
    return emitOpError("expected groups that divide ")
           << shape.front() << " channels, but found " << groups;
  if (failed(verifyInput(*this, *weight, shape.back() * groups)))
    return failure();
  return verifyWindow(*this, ArrayRef(shape).drop_front().drop_back(), getStrides(), getDilations(),
                      getLowAttr(), shape.front());
}

bool ConvOp::isDepthwise() {
  Dim groups = static_cast<int64_t>(getGroups());
  return groups != 1 && shapeOf(getInput()).back() == groups &&
         shapeOf(getResult()).back() == groups;
}

bool ConvOp::hasWinogradShape(const Extents &weightShape) {
  // Transformed weights take eight bytes each, which is too much for more pairs of channels.
  constexpr int64_t leastChannels = 32, mostPairs = 256 * 256;
  auto isOne = [](int64_t value) { return value == 1; };
  return getGroups() == 1 && weightShape.size() == 4 && weightShape[1] == 3 &&
         weightShape[2] == 3 && llvm::all_of(getStrides(), isOne) &&
         llvm::all_of(getDilations(), isOne) &&
         std::min(weightShape[0], weightShape[3]) >= leastChannels &&
         weightShape[0] * weightShape[3] <= mostPairs;
}

int64_t ConvOp::getRunLength(const Extents &weightShape) {
  bool rowIsContiguous = getGroups() == 1 && getDilations().back() == 1;
  return weightShape.back() * (rowIsContiguous ? weightShape[weightShape.size() - 2] : 1);
}

LogicalResult EmbeddingOp::verifySymbolUses(SymbolTableCollection &symbols) {
  FailureOr<WeightOp> weight = verifyWeight(*this, symbols, 2, /*biasAxis=*/1);
  Shape shape = shapeOf(getInput());
  if (failed(weight) || failed(verifyType(*this, "input", getInput(), shape, ElementType::I64)))
    return failure();
  shape.emplace_back(weight->getExtents()[1]);
  return verifyType(*this, "result", getResult(), shape);
}

//===----------------------------------------------------------------------===//
// Quantization
//===----------------------------------------------------------------------===//

template <typename Op>
static LogicalResult verifyQuantization(Op op) {
  const Shape &shape = shapeOf(op.getInput());
  if (shape.empty())
    return op.emitOpError("expected an input with a channel axis");
  return success(
      succeeded(verifyType(op, "input", op.getInput(), shape)) &&
      succeeded(verifyType(op, "gain", op.getGain(), {shape.back()})) &&
      succeeded(verifyType(op, "result", op.getResult(), shape, quantizedTypeOf(op.getResult()))));
}

LogicalResult QuantizeOp::verify() { return verifyQuantization(*this); }

LogicalResult QuantizeRowsOp::verify() {
  return success(
      succeeded(verifyQuantization(*this)) &&
      succeeded(verifyType(*this, "center", getCenter(), shapeOf(getGain()))) &&
      succeeded(verifyType(*this, "scale", getScale(), withLast(shapeOf(getInput()), 1))));
}

bool mir::canShareKernel(Operation *first, Operation *second) {
  // 0 for an op that is not made of tiles.
  auto groupsOf = [](Operation *op) -> uint64_t {
    auto conv = dyn_cast<ConvOp>(op);
    return conv && !conv.isDepthwise() ? conv.getGroups() : isa<MatMulOp>(op);
  };
  return groupsOf(first) != 0 && groupsOf(first) == groupsOf(second) &&
         shapeOf(first->getResult(0)) == shapeOf(second->getResult(0));
}
