//===- Quantized.cpp - ONNX's operators of already quantized models -------===//
//
// Integer weights fold to floats, and so make ordinary layers. The model's own
// rounding of activations is kept. Sums are float32, which is exact up to 2^24.
//
//===----------------------------------------------------------------------===//

#include "Common.h"
#include "TensorReader.h"

namespace itc::frontend::onnx {

Expr centered(Expr integers, Expr zeroPoint) {
  Expr floats = convert(integers, ElementType::F32);
  return zeroPoint ? floats - convert(zeroPoint, ElementType::F32) : floats;
}

Expr roundToIntegers(Expr steps, Expr zeroPoint, ElementType type) {
  Expr rounded = unary(UnaryKind::Round, steps);
  // The cast saturates.
  return convert(zeroPoint ? rounded + convert(zeroPoint, ElementType::F32) : rounded, type);
}

std::vector<Expr> quantizeDynamically(Expr x) {
  auto extreme = [&](ReduceKind kind) {
    return reshape(reduce(kind, x, hir::axisRange(0, x.rank())), {});
  };
  Expr lowest = minimum(extreme(ReduceKind::Min), 0);
  Expr range = maximum(extreme(ReduceKind::Max), 0) - lowest;
  Expr scale = where(equal(range, 0), 1, range / UINT8_MAX);
  Expr zeroPoint = roundToIntegers(-lowest / scale, {}, ElementType::U8);
  return {roundToIntegers(x / scale, zeroPoint, ElementType::U8), scale, zeroPoint};
}

/// Lines up with `axis` of `x` a parameter that may be null, one number or a vector.
static Expr along(Expr parameter, Expr x, int64_t axis) {
  if (!parameter || parameter.rank() > 1)
    return parameter;
  if (product(parameter.shape()) == 1)
    return reshape(parameter, {});
  return reshape(parameter, hir::shapeAlong(x.rank(), x.axis(axis), x.dim(axis)));
}

/// Calls `body` with the input, the scale and the zero point, in shapes that broadcast.
static Expr withParameters(Node &node, llvm::function_ref<Expr(Expr, Expr, Expr)> body) {
  Expr x = node[0], scale = node[1], zeroPoint = node.optional(2);
  int64_t axis = node.integer("axis", 1), block = node.integer("block_size", 0);
  if (block == 0)
    return body(x, along(scale, x, axis), along(zeroPoint, x, axis));

  // Blocks get an axis of their own. Repeating the parameters instead would not fold.
  axis = x.axis(axis);
  Dim filled = scale.dim(axis) * block;
  Shape none(x.rank(), 0), blocked = hir::withExtent(x.shape(), axis, block);
  blocked.insert(blocked.begin() + axis, scale.dim(axis));
  auto perBlock = [&](Expr parameter) {
    return parameter && product(parameter.shape()) != 1 ? unsqueeze(parameter, {axis + 1})
                                                        : parameter;
  };
  Expr blocks = reshape(pad(x, none, hir::withExtent(none, axis, filled - x.dim(axis))), blocked);
  Expr result = body(blocks, perBlock(scale), perBlock(zeroPoint));
  return narrow(reshape(result, hir::withExtent(x.shape(), axis, filled)), axis, 0, x.dim(axis));
}

static Expr quantizeLinear(Node &node) {
  node.ignore({"saturate", "precision"});
  int64_t declared = node.integer("output_dtype", 0);
  ElementType type = declared != 0      ? toElementType(declared)
                     : node.optional(2) ? node[2].type()
                                        : ElementType::U8;
  return withParameters(node, [&](Expr x, Expr scale, Expr zeroPoint) {
    return roundToIntegers(convert(x, ElementType::F32) / convert(scale, ElementType::F32),
                           zeroPoint, type);
  });
}

/// The constant table and the indices, if `x` is whole rows that were looked up in one.
static std::optional<std::pair<Expr, Expr>> matchLookUp(Expr x) {
  auto gather = x.value().getDefiningOp<hir::GatherOp>();
  if (!gather || !hir::isConstant(gather.getData()) || gather.getIndices().size() != 2 ||
      x.rank() == 0)
    return std::nullopt;
  Expr table = x.with(gather.getData()), rows = x.with(gather.getIndices()[0]);
  auto columns = gather.getIndices()[1].getDefiningOp<hir::IotaOp>();
  if (!columns || columns.getAxisAttr().getInt() != x.rank() - 1 || rows.dim(-1) != 1 ||
      hir::shapeOf(columns) != hir::shapeAlong(x.rank(), x.rank() - 1, table.dim(1)))
    return std::nullopt;
  return std::pair{table, squeeze(rows, {-1})};
}

static Expr dequantizeLinear(Node &node) {
  node.ignore({"output_dtype"});
  return withParameters(node, [](Expr x, Expr scale, Expr zeroPoint) {
    // Dequantizing a table before the lookup makes it an embedding.
    auto isShared = [](Expr value) {
      return !value || (value.rank() == 0 && hir::isConstant(value.value()));
    };
    if (auto lookUp = matchLookUp(x); lookUp && isShared(scale) && isShared(zeroPoint))
      return take(centered(lookUp->first, zeroPoint) * scale, lookUp->second, 0);
    return centered(x, zeroPoint) * scale;
  });
}

static Expr multiplyIntegers(Expr lhs, Expr lhsZero, Expr rhs, Expr rhsZero) {
  return matmul(centered(lhs, along(lhsZero, lhs, -2)), centered(rhs, rhsZero));
}

static Expr convolveIntegers(Node &node, Expr x, Expr zero, Expr filter, Expr filterZero) {
  return convolve(centered(x, zero), centered(filter, along(filterZero, filter, 0)), {},
                  readFilterWindow(node, filter), node.integer("group", 1));
}

static Expr qLinearMatMul(Node &node) {
  Expr scale = along(node[1], node[0], -2) * node[4] / along(node[6], node[0], -2);
  return roundToIntegers(multiplyIntegers(node[0], node[2], node[3], node[5]) * scale,
                         along(node[7], node[0], -2), node[7].type());
}

static Expr qLinearConv(Node &node) {
  Expr sums = convolveIntegers(node, node[0], node[2], node[3], node[5]);
  if (Expr bias = node.optional(8))
    sums = sums + along(convert(bias, ElementType::F32), sums, 1);
  return roundToIntegers(sums * (node[1] * along(node[4], sums, 1) / node[6]), node[7],
                         node[7].type());
}

void addQuantizedRules(Rules &rules) {
  rules.add("QuantizeLinear", 10, quantizeLinear);
  rules.add("DequantizeLinear", 10, dequantizeLinear);
  rules.add("com.microsoft.QuantizeLinear", 1, quantizeLinear);
  rules.add("com.microsoft.DequantizeLinear", 1, dequantizeLinear);
  rules.add("DynamicQuantizeLinear", 11, [](Node &node) { return quantizeDynamically(node[0]); });
  rules.add("QLinearMatMul", 10, qLinearMatMul);
  rules.add("QLinearConv", 10, qLinearConv);
  rules.add("MatMulInteger", 10, [](Node &node) {
    return roundToIntegers(multiplyIntegers(node[0], node.optional(2), node[1], node.optional(3)),
                           {}, ElementType::I32);
  });
  rules.add("ConvInteger", 10, [](Node &node) {
    return roundToIntegers(
        convolveIntegers(node, node[0], node.optional(2), node[1], node.optional(3)), {},
        ElementType::I32);
  });
}

} // namespace itc::frontend::onnx
