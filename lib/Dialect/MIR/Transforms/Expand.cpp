//===- Expand.cpp - Spell out what the analyses needed whole --------------===//

#include "itc/Dialect/MIR/IR/MapBuilder.h"
#include "itc/Dialect/MIR/Transforms/Passes.h"
#include "itc/Numerics/Pairs.h"

namespace itc::mir {
#define GEN_PASS_DEF_EXPANDPASS
#include "itc/Dialect/MIR/Transforms/Passes.h.inc"
} // namespace itc::mir

using namespace mlir;
using namespace itc;
using namespace itc::mir;

static void replace(Operation *op, ValueRange values) {
  op->replaceAllUsesWith(values);
  op->erase();
}

/// Rounds a value from 0 to 255 to an element of `type`: a byte, or 256ths.
static Expr roundTo(hir::TensorType type, ExprBuilder &builder, Expr value) {
  if (type.getHostType() == ElementType::U8)
    return {builder, ToByteOp::create(builder, value.getValue())};
  // Adding a power of two leaves them in the low bits of a float.
  return (value + 0x1p15)
      .convert<arith::BitcastOp>(builder.getI32Type())
      .convert<arith::TruncIOp>(scalarTypeOf(type));
}

/// Quantizing is monotonic in each channel, so it commutes with a maximum.
static void hoistAbovePool(QuantizeOp quantize) {
  auto pool = quantize.getInput().getDefiningOp<PoolOp>();
  Operation *gain = quantize.getGain().getDefiningOp();
  if (!pool || pool.getKind() != vector::CombiningKind::MAXIMUMF || !pool->hasOneUse() ||
      quantize.getType().getHostType() != ElementType::U8 ||
      typeOf(pool.getInput()).getHostType() != ElementType::F32 ||
      !isa_and_present<ConstantOp>(gain))
    return;
  ExprBuilder builder(quantize.getLoc(), pool);
  pool.getInputMutable().assign(QuantizeOp::create(
      builder, typeOf(pool.getInput()).withElementType(ElementType::U8), pool.getInput(),
      builder.clone(*gain)->getResult(0), quantize.getZeroPoint()));
  builder.setInsertionPoint(quantize);
  replace(quantize, buildMap(builder, quantize.getType(), pool.getResult(), [&](Exprs in) {
            return roundTo(quantize.getType(), builder, in[0]);
          }));
}

static void expand(ExprBuilder &builder, QuantizeOp op) {
  replace(op, buildMap(builder, op.getType(), op->getOperands(), [&](Exprs in) {
            Expr level = fma(in[0], in[1], op.getZeroPoint());
            bool saturates = op.getType().getHostType() == ElementType::U8;
            return roundTo(op.getType(), builder, min(255, saturates ? level : max(level, 0)));
          }));
}

static void expand(ExprBuilder &builder, QuantizeRowsOp op) {
  const Shape &domain = shapeOf(op.getInput());
  auto body = [&](Exprs in) -> SmallVector<Expr> {
    Expr value = (in[0] - in[1]) * in[2];
    auto zero = static_cast<double>(op.getZeroPoint());
    Expr needed = value * select(value < 0, -1 / zero,
                                 constant(builder, builder.getF32Type(), 1 / (255 - zero)));
    // Magnitudes order as their bits do, with NaN on top: it reaches the scale.
    Expr bits = needed.convert<arith::BitcastOp>(builder.getI32Type()) & INT32_MAX;
    Expr scale = reduce(builder, vector::CombiningKind::MAXUI, bits)
                     .convert<arith::BitcastOp>(builder.getF32Type());
    Expr level = fma(value, 1 / max(scale, 1e-30), zero);
    return {roundTo(op.getResult().getType(), builder, level), scale};
  };
  replace(op, buildMap(builder, domain, std::ssize(domain) - 1, op->getOperands(),
                       op->getResultTypes(), body)
                  .getResults());
}

static void expand(ExprBuilder &builder, EmbeddingOp op) {
  WeightOp weight = cast<LayerOpInterface>(*op).lookupWeight();
  Value table =
      ConstantOp::create(builder, weight.getType(), weight.getValue(), /*variable=*/nullptr);
  Shape column = shapeOf(op.getInput());
  column.emplace_back(1);
  replace(op, buildMap(builder, op.getType(), buildReshape(builder, op.getInput(), column),
                       [&](Exprs in) {
                         Expr element = elementOf(
                             builder, table, {in[0], indexAlong(builder, std::ssize(column) - 1)});
                         return isa<FloatType>(element.getType())
                                    ? element.convert<arith::ExtFOp>(builder.getF32Type())
                                    : element.convert<arith::SIToFPOp>(builder.getF32Type());
                       }));
}

static void splitBias(LayerOpInterface layer) {
  if (!layer.getBias())
    return;
  ExprBuilder builder(layer.getLoc(), layer);
  builder.setInsertionPointAfter(layer);
  Value sum = buildMap(builder, typeOf(layer.getOutput()), {layer.getOutput(), layer.getBias()},
                       [](Exprs in) { return in[0] + in[1]; });
  layer.getOutput().replaceAllUsesExcept(sum, sum.getDefiningOp());
  layer.getBiasMutable().clear();
}

/// Whether one pass over 16-bit inputs is exact, and faster than two over bytes.
static bool takesOnePass(LayerOpInterface layer, int64_t zeroPoint) {
  // Weights are then 16 bits in memory too, and Winograd and depthwise kernels take only bytes.
  constexpr int64_t mostWeights = 1 << 20;
  WeightOp weight = layer.lookupWeight();
  auto conv = dyn_cast<ConvOp>(*layer);
  if (weight.getSize() > mostWeights ||
      (conv && (conv.isDepthwise() || conv.hasWinogradShape(weight.getExtents()))))
    return false;
  return largestSum(weight.getTensor(), zeroPoint * 256, UINT16_MAX) <= INT32_MAX;
}

/// Moves 256ths down by half their range, to the signed integers that dot instructions take.
static void signWords(LayerOpInterface layer, int64_t zeroPoint) {
  ExprBuilder builder(layer.getLoc(), layer);
  layer.getInputOperand().set(buildMap(
      builder, typeOf(layer.getInput()).withElementType(ElementType::I16), layer.getInput(),
      [](Exprs in) { return Expr::combine<arith::XOrIOp>(in[0], INT16_MIN); }));
  layer->setAttr("zero_point", builder.getI64IntegerAttr(zeroPoint * 256 + INT16_MIN));
  builder.setInsertionPointAfter(layer);
  Value sum = buildMap(builder, typeOf(layer.getOutput()), layer.getOutput(),
                       [](Exprs in) { return in[0] * 0x1p-8; });
  layer.getOutput().replaceAllUsesExcept(sum, sum.getDefiningOp());
}

static void splitWords(LayerOpInterface layer) {
  hir::TensorType words = typeOf(layer.getInput());
  ExprBuilder builder(layer.getLoc(), layer);
  Type bytes = words.withElementType(ElementType::U8);
  MapOp halves = buildMap(
      builder, words.getShape(), std::nullopt, layer.getInput(), {bytes, bytes}, [&](Exprs in) {
        return SmallVector<Expr>{
            Expr::combine<arith::ShRUIOp>(in[0], 8).convert<arith::TruncIOp>(builder.getI8Type()),
            in[0].convert<arith::TruncIOp>(builder.getI8Type())};
      });
  auto low = cast<LayerOpInterface>(builder.clone(*layer));
  low.getInputOperand().set(halves.getResult(1));
  low->setAttr("zero_point", builder.getI64IntegerAttr(0));
  layer.getInputOperand().set(halves.getResult(0));
  builder.setInsertionPointAfter(layer);
  Value sum = buildMap(builder, typeOf(layer.getOutput()), {low.getOutput(), layer.getOutput()},
                       [](Exprs in) { return fma(in[0], 0x1p-8, in[1]); });
  layer.getOutput().replaceAllUsesExcept(sum, sum.getDefiningOp());
}

static void expandWords(LayerOpInterface layer) {
  if (typeOf(layer.getInput()).getHostType() != ElementType::U16)
    return;
  auto attribute = layer->getAttrOfType<IntegerAttr>("zero_point");
  if (int64_t zeroPoint = attribute ? attribute.getInt() : 0; takesOnePass(layer, zeroPoint))
    signWords(layer, zeroPoint);
  else
    splitWords(layer);
}

/// Pads the input of a convolution or a pool so that it holds every window.
template <typename Op>
static void splitPadding(ExprBuilder &builder, Op op, ArrayRef<int64_t> window, double value) {
  if (!op.getLowAttr())
    return;
  Shape padded = shapeOf(op.getInput());
  Shape low(padded.size());
  for (auto [axis, before] : llvm::enumerate(op.getLowAttr().getValue())) {
    Dim reach = (shapeOf(op.getResult())[axis + 1] - 1) * op.getStrides()[axis] +
                (window[axis] - 1) * op.getDilations()[axis] + 1;
    low[axis + 1] = before;
    padded[axis + 1] = itc::max(padded[axis + 1] + before, reach);
  }
  op.getInputMutable().assign(builder.createOrFold<PadOp>(
      typeOf(op.getInput()).withShape(padded), op.getInput(),
      hir::DimsAttr::get(op.getContext(), low), builder.getF64FloatAttr(value)));
  op.removeLowAttr();
}

static void expand(ExprBuilder &builder, ConvOp op) {
  Extents shape = cast<LayerOpInterface>(*op).lookupWeight().getExtents();
  splitPadding(builder, op, ArrayRef(shape).drop_front(),
               static_cast<double>(op.getZeroPointAttr().getInt()));
}

static void expand(ExprBuilder &builder, PoolOp op) {
  bool lowest = op.getKind() == vector::CombiningKind::MAXIMUMF &&
                isFloat(typeOf(op.getInput()).getHostType());
  splitPadding(builder, op, op.getWindow(), lowest ? -std::numeric_limits<double>::infinity() : 0);
}

namespace {
struct Expand : mir::impl::ExpandPassBase<Expand> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    module.walk(hoistAbovePool);
    module.walk(splitBias);
    module.walk(expandWords);
    module.walk([](Operation *op) {
      ExprBuilder builder(op->getLoc(), op);
      llvm::TypeSwitch<Operation *>(op)
          .Case<QuantizeOp, QuantizeRowsOp, EmbeddingOp, ConvOp, PoolOp>(
              [&](auto typed) { expand(builder, typed); });
    });
  }
};
} // namespace
