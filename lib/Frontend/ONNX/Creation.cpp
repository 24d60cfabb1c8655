//===- Creation.cpp - ONNX's constants, shapes and ranges -----------------===//

#include "Rules.h"
#include "TensorReader.h"

namespace itc::frontend::onnx {

static Expr constant(Node &node) {
  GraphBuilder &graph = node.graph();
  if (auto tensor = node.find<Tensor>("value"))
    return graph.constant(*tensor);
  if (auto number = node.find<float>("value_float"))
    return graph.scalar(*number);
  if (auto numbers = node.find<std::vector<float>>("value_floats"))
    return graph.constant(Tensor::floats(*numbers));
  if (auto integer = node.find<int64_t>("value_int"))
    return graph.size(*integer);
  if (auto integers = node.find<Extents>("value_ints"))
    return graph.sizes(toShape(*integers));
  fail("expected a dense value of numbers");
}

static Expr constantOfShape(Node &node) {
  Tensor value = node.find<Tensor>("value").value_or(Tensor(ElementType::F32, {1}));
  return broadcastTo(reshape(node.graph().constant(value), {}), node[0].asSizes());
}

static Expr shape(Node &node) {
  int64_t rank = node[0].rank();
  auto bound = [&](std::string_view name, int64_t fallback) {
    int64_t axis = node.integer(name, fallback);
    return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  return node.graph().sizes(
      permuted(node[0].shape(), hir::axisRange(bound("start", 0), bound("end", rank))));
}

/// A bound of a range as a size, if it is a whole number, whatever its type.
static std::optional<Dim> wholeNumber(Expr bound) {
  if (!isFloat(bound.type()))
    return bound.asSize();
  if (auto cast = bound.value().getDefiningOp<hir::CastOp>())
    return wholeNumber(bound.with(cast.getInput()));
  double number = bound.asNumber();
  if (number != std::trunc(number) || std::abs(number) > INT32_MAX)
    return std::nullopt;
  return static_cast<int64_t>(number);
}

static Dim rangeLength(Expr start, Expr limit, Expr delta) {
  double step = delta.asNumber();
  if (step == 0)
    fail("expected a delta other than 0");
  std::optional<Dim> first = wholeNumber(start), last = wholeNumber(limit);
  if (std::optional<Dim> stride = wholeNumber(delta); first && last && stride)
    return 0 - min(floorDiv(*first - *last, *stride), 0);
  // The quotient is rounded to float32, as the bounds were, so that 0.3 / 0.1 is 3.
  Expr length = unary(UnaryKind::Ceil, (limit - start) / delta);
  return max(convert(length, ElementType::I64).asSize(), 0);
}

static Expr range(Node &node) {
  node.ignore({"stash_type"});
  Expr start = reshape(node[0], {}), delta = reshape(node[2], {});
  Expr indices = node.graph().iota(1, 0, rangeLength(start, node[1], delta));
  if (hir::getSplat(delta.value()) == 1.0 && hir::getSplat(start.value()) == 0.0)
    return convert(indices, start.type());
  return start + convert(indices, start.type()) * delta;
}

/// For each element of the last two axes, how far above the diagonal it is.
static Expr diagonalOf(Expr x) { return indicesAlong(x, -1) - indicesAlong(x, -2); }

static Expr eyeLike(Node &node) {
  std::optional<int64_t> type = node.find<int64_t>("dtype");
  return convert(equal(diagonalOf(node[0]), Dim(node.integer("k", 0))),
                 type ? toElementType(*type) : node[0].type());
}

static Expr triangle(Node &node) {
  Expr offset = node.optional(1) ? reshape(node[1], {}) : node.graph().size(0);
  CompareKind side = node.flag("upper", true) ? CompareKind::Ge : CompareKind::Le;
  return where(compare(side, diagonalOf(node[0]), offset), node[0], 0);
}

static Expr oneHot(Node &node) {
  int64_t axis = normalizeAxis(node.integer("axis", -1), node[0].rank() + 1);
  Dim depth = convert(node[1], ElementType::I64).asSize();
  node.graph().requireNonNegative(depth);
  Expr indices = unsqueeze(convert(node[0], ElementType::I64), {axis});
  indices = where(less(indices, 0), indices + depth, indices);
  return where(equal(indices, node.graph().iota(indices.rank(), axis, depth)),
               narrow(node[2], 0, 1, 1), narrow(node[2], 0, 0, 1));
}

void addCreationRules(Rules &rules) {
  rules.add("Constant", 1, constant);
  rules.add("ConstantOfShape", 9, constantOfShape);
  rules.add("Shape", 1, shape);
  rules.add("Size", 1, [](Node &node) { return node.graph().size(product(node[0].shape())); });
  rules.add("Range", 11, range);
  rules.add("EyeLike", 9, eyeLike);
  rules.add("Trilu", 14, triangle);
  rules.add("OneHot", 9, oneHot);
}

} // namespace itc::frontend::onnx
