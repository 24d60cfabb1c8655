//===- Elementwise.cpp - ONNX's arithmetic, logic and casts ---------------===//

#include "Rules.h"
#include "TensorReader.h"
#include "itc/Frontend/Trigonometry.h"

namespace itc::frontend::onnx {

static Rule applying(UnaryKind kind) {
  return [kind](Node &node) { return unary(kind, node[0]); };
}

static Rule applying(BinaryKind kind) {
  return [kind](Node &node) { return binary(kind, node[0], node[1]); };
}

static Rule applying(CompareKind kind) {
  return [kind](Node &node) { return compare(kind, node[0], node[1]); };
}

static Rule applying(Expr (*function)(Expr)) {
  return [function](Node &node) { return function(node[0]); };
}

static Expr combineInputs(Node &node, BinaryKind kind) {
  std::vector<Expr> inputs = node.inputs();
  Expr result = inputs.front();
  for (Expr input : llvm::drop_begin(inputs))
    result = binary(kind, result, input);
  return result;
}

static Expr erf(Node &node) {
  return convert(unary(UnaryKind::Erf, convert(node[0], ElementType::F32)), node[0].type());
}

static Expr mod(Node &node) {
  return node.flag("fmod") ? binary(BinaryKind::Rem, node[0], node[1]) : floorMod(node[0], node[1]);
}

static Expr bitShift(Node &node) {
  ElementType type = node[0].type();
  if (kindOf(type) != 'u' && kindOf(type) != 'i')
    fail("expected integers, but found ", type);
  // The last factor is 0, and multiplying or dividing by it gives 0.
  int64_t width = byteWidth(type) * CHAR_BIT;
  Tensor factors(type, {width + 1});
  for (int64_t bit = 0; bit < width; ++bit)
    factors.set(bit, uint64_t{1} << bit);
  Expr x = node[0], bits = minimum(node[1], Dim(width));
  if (kindOf(type) == 'i')
    bits = where(less(bits, 0), Dim(width), bits);
  Expr factor = take(node.graph().constant(factors), bits, 0);
  if (node.choice<bool>("direction", {{"LEFT", true}, {"RIGHT", false}}))
    return x * factor;
  if (kindOf(type) == 'u')
    return x / factor;
  // Division rounds towards zero, so negative numbers are shifted as their complements.
  Expr sign = -convert(less(x, 0), type);
  return binary(BinaryKind::Xor, binary(BinaryKind::Xor, x, sign) / factor, sign);
}

static Expr clip(Expr x, Expr low, Expr high) {
  if (low)
    x = maximum(x, low);
  return high ? minimum(x, high) : x;
}

static Expr clipByAttributes(Node &node) {
  constexpr float largest = std::numeric_limits<float>::max();
  return clamp(node[0], node.number("min", -largest), node.number("max", largest));
}

static Expr isInfinite(Node &node) {
  // Nothing equals NaN.
  return equal(node[0], node.flag("detect_positive", true) ? HUGE_VAL : NAN) |
         equal(node[0], node.flag("detect_negative", true) ? -HUGE_VAL : NAN);
}

static Expr castTo(Node &node, ElementType type) {
  // These concern 8-bit floats only.
  node.ignore({"saturate", "round_mode"});
  return convert(node[0], type);
}

static Expr bitCast(Node &node) {
  ElementType from = node[0].type(), to = toElementType(node.get<int64_t>("to"));
  // A float's declared width is not kept, so its bits are not known.
  if (isFloat(from) || isFloat(to) || (to == ElementType::Bool && from != to))
    fail("reading the bits of ", from, " as ", to, " is not supported");
  if (byteWidth(from) != byteWidth(to))
    fail("expected types of one width, but found ", from, " and ", to);
  return convert(node[0], to);
}

static Results dropout(Node &node) {
  node.ignore({"ratio", "seed"});
  if (node.optional(2) && node[2].asInteger() != 0)
    fail("training mode is not supported");
  return std::vector{node[0],
                     broadcastTo(node.graph().scalar(1, ElementType::Bool), node[0].shape())};
}

static void addArithmetic(Rules &rules) {
  rules.add("Add", 7, applying(BinaryKind::Add));
  rules.add("Sub", 7, applying(BinaryKind::Sub));
  rules.add("Mul", 7, applying(BinaryKind::Mul));
  rules.add("Div", 7, applying(BinaryKind::Div));
  rules.add("Mod", 10, mod);
  rules.add("Pow", 7, [](Node &node) { return power(node[0], node[1]); });
  rules.add("Neg", 6, applying(UnaryKind::Neg));
  rules.add("Abs", 6, applying(UnaryKind::Abs));
  rules.add("Sign", 9, applying(UnaryKind::Sign));
  rules.add("Floor", 6, applying(UnaryKind::Floor));
  rules.add("Ceil", 6, applying(UnaryKind::Ceil));
  rules.add("Round", 11, applying(UnaryKind::Round));
  rules.add("Reciprocal", 6, [](Node &node) { return 1 / node[0]; });
  rules.add("Min", 6, [](Node &node) { return combineInputs(node, BinaryKind::Min); });
  rules.add("Max", 6, [](Node &node) { return combineInputs(node, BinaryKind::Max); });
  rules.add("Sum", 6, [](Node &node) { return combineInputs(node, BinaryKind::Add); });
  rules.add("Mean", 6, [](Node &node) {
    return combineInputs(node, BinaryKind::Add) / Dim(std::ssize(node.inputs()));
  });
  rules.add("Clip", 6, clipByAttributes);
  rules.add("Clip", 11,
            [](Node &node) { return clip(node[0], node.optional(1), node.optional(2)); });
}

static void addFunctions(Rules &rules) {
  rules.add("Sqrt", 6, applying(UnaryKind::Sqrt));
  rules.add("Exp", 6, applying(UnaryKind::Exp));
  rules.add("Log", 6, applying(UnaryKind::Log));
  rules.add("Expm1", 29, applying(expMinusOne));
  rules.add("Log1p", 29, applying(logOnePlus));
  rules.add("Erf", 9, erf);
  rules.add("Sin", 7, applying(UnaryKind::Sin));
  rules.add("Cos", 7, applying(UnaryKind::Cos));
  rules.add("Tan", 7, [](Node &node) {
    return unary(UnaryKind::Sin, node[0]) / unary(UnaryKind::Cos, node[0]);
  });
  rules.add("Asin", 7, applying(arcSin));
  rules.add("Acos", 7, applying(arcCos));
  rules.add("Atan", 7, applying(arcTan));
  rules.add("Asinh", 9, applying(arcSinh));
  rules.add("Acosh", 9, applying(arcCosh));
  rules.add("Atanh", 9, applying(arcTanh));
  auto cosh = [](Expr x) { return (exp(x) + exp(-x)) * 0.5; };
  rules.add("Cosh", 9, [=](Node &node) { return cosh(node[0]); });
  // A difference of exponentials would lose its digits near 0.
  rules.add("Sinh", 9, [=](Node &node) { return tanh(node[0]) * cosh(node[0]); });
}

static void addLogic(Rules &rules) {
  rules.add("Equal", 7, applying(CompareKind::Eq));
  rules.add("Less", 7, applying(CompareKind::Lt));
  rules.add("LessOrEqual", 12, applying(CompareKind::Le));
  rules.add("Greater", 7, applying(CompareKind::Gt));
  rules.add("GreaterOrEqual", 12, applying(CompareKind::Ge));
  rules.add("IsNaN", 9, [](Node &node) { return notEqual(node[0], node[0]); });
  rules.add("IsInf", 10, isInfinite);
  rules.add("Not", 1, applying(UnaryKind::Not));
  rules.add("And", 7, applying(BinaryKind::And));
  rules.add("Or", 7, applying(BinaryKind::Or));
  rules.add("Xor", 7, applying(BinaryKind::Xor));
  rules.add("BitwiseNot", 18, applying(UnaryKind::Not));
  rules.add("BitwiseAnd", 18, applying(BinaryKind::And));
  rules.add("BitwiseOr", 18, applying(BinaryKind::Or));
  rules.add("BitwiseXor", 18, applying(BinaryKind::Xor));
  rules.add("BitShift", 11, bitShift);
  rules.add("Where", 9, [](Node &node) { return where(node[0], node[1], node[2]); });
}

void addElementwiseRules(Rules &rules) {
  addArithmetic(rules);
  addFunctions(rules);
  addLogic(rules);
  rules.add("Identity", 1, [](Node &node) { return node[0]; });
  rules.add("Dropout", 7, dropout);
  rules.add("Cast", 6,
            [](Node &node) { return castTo(node, toElementType(node.get<int64_t>("to"))); });
  rules.add("BitCast", 26, bitCast);
  rules.add("CastLike", 15, [](Node &node) { return castTo(node, node[1].type()); });
}

} // namespace itc::frontend::onnx
