//===- Rewriting.cpp - From a float layer to the one that is stored -------===//

#include "itc/Compression/Rewriting.h"

#include "Probe.h"
#include "itc/Codegen/Storage.h"
#include "itc/Dialect/MIR/IR/MapBuilder.h"
#include "itc/Numerics/Basics.h"

using namespace mlir;
using namespace itc;
using namespace itc::mir;

/// Replaces a layer's result by a map of it and of `others`.
static void followWith(ExprBuilder &builder, LayerOpInterface layer, SmallVector<Value> others,
                       function_ref<Expr(Exprs)> body) {
  builder.setInsertionPointAfter(layer);
  others.insert(others.begin(), layer.getOutput());
  Value result = buildMap(builder, typeOf(layer.getOutput()), others, body);
  layer.getOutput().replaceAllUsesExcept(result, result.getDefiningOp());
}

void itc::addTableFactors(LayerOpInterface layer, const StoredLayer &stored) {
  ExprBuilder builder(layer.getLoc(), layer);
  codegen::recordParts(layer, stored);
  layer.getBiasMutable().assign(ConstantOp::create(builder, *stored.bias));
  if (!stored.basis)
    return;
  hir::TensorType type = typeOf(layer.getOutput());
  Dim lookups = product(shapeOf(layer.getInput()));
  Value table = ConstantOp::create(builder, *stored.coefficients);
  Value coefficients =
      buildMap(builder, type.withShape({lookups, stored.basis->shape().front()}),
               buildReshape(builder, layer.getInput(), {lookups, 1}), [&](Exprs in) {
                 return elementOf(builder, table, {in[0], indexAlong(builder, 1)})
                     .convert<arith::SIToFPOp>(builder.getF32Type());
               });
  Value basis = ConstantOp::create(builder, *stored.basis);
  Value shared = BatchMatMulOp::create(builder, type.withShape({lookups, type.getShape().back()}),
                                       coefficients, basis);
  followWith(builder, layer, {buildReshape(builder, shared, type.getShape())},
             [](Exprs in) { return in[0] + in[1]; });
}

/// Makes the later readers of a convolution's input read its bytes instead.
static void shareBytes(ExprBuilder &builder, LayerOpInterface layer, Value bytes,
                       const StoredLayer &stored) {
  SmallVector<OpOperand *> uses = usesSharingInput(layer);
  if (uses.empty())
    return;
  Floats steps;
  for (float gain : stored.gains->values<float>())
    steps.push_back(roundUpToBits(1 / gain, /*bits=*/16));
  Value constant = ConstantOp::create(builder, Tensor::floats(steps));
  Value restored = buildMap(builder, typeOf(layer.getInput()), {bytes, constant}, [&](Exprs in) {
    return (in[0].convert<arith::ExtUIOp>(builder.getI32Type()) - stored.zeroPoint)
               .convert<arith::SIToFPOp>(builder.getF32Type()) *
           in[1];
  });
  for (OpOperand *use : uses)
    use->set(restored);
}

/// Gives the layer its input as the integers expect it. Returns the scale of each row, if
/// rows have their own.
static Value prepareInput(ExprBuilder &builder, LayerOpInterface layer, const StoredLayer &stored,
                          bool sharesInput) {
  Value input = layer.getInput();
  Value gains = ConstantOp::create(builder, *stored.gains);
  if (stored.activationBits == 32) {
    layer.getInputOperand().set(
        buildMap(builder, typeOf(input), {input, gains}, [](Exprs in) { return in[0] * in[1]; }));
    return {};
  }
  hir::TensorType integers = typeOf(input).withElementType(
      stored.activationBits == 8 ? ElementType::U8 : ElementType::U16);
  layer->setAttr("zero_point", builder.getI64IntegerAttr(stored.zeroPoint));
  if (!stored.centers) {
    Value quantized = QuantizeOp::create(builder, integers, input, gains, stored.zeroPoint);
    if (sharesInput && stored.activationBits == 8)
      shareBytes(builder, layer, quantized, stored);
    layer.getInputOperand().set(quantized);
    return {};
  }
  hir::TensorType scales =
      typeOf(input).withShape(hir::withExtent(shapeOf(input), integers.getRank() - 1, 1));
  auto rows =
      QuantizeRowsOp::create(builder, integers, scales, input,
                             ConstantOp::create(builder, *stored.centers), gains, stored.zeroPoint);
  layer.getInputOperand().set(rows.getResult());
  return rows.getScale();
}

void itc::surroundIntegers(LayerOpInterface layer, const StoredLayer &stored, bool sharesInput) {
  ExprBuilder builder(layer.getLoc(), layer);
  codegen::recordParts(layer, stored);
  Value rowScales = stored.gains ? prepareInput(builder, layer, stored, sharesInput) : Value();
  Value scales = ConstantOp::create(builder, *stored.scales);
  Value bias = ConstantOp::create(builder, *stored.bias);
  layer.getBiasMutable().clear();
  if (isa<EmbeddingOp>(layer)) {
    Shape column = shapeOf(layer.getInput());
    column.emplace_back(1);
    followWith(builder, layer, {buildReshape(builder, layer.getInput(), column), bias},
               [&](Exprs in) { return fma(in[0], elementOf(builder, scales, in[1]), in[2]); });
    return;
  }
  SmallVector<Value> operands{scales, bias};
  if (rowScales)
    operands.push_back(rowScales);
  followWith(builder, layer, operands,
             [&](Exprs in) { return fma(rowScales ? in[0] * in[3] : in[0], in[1], in[2]); });
}
