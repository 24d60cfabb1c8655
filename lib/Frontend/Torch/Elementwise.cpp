//===- Elementwise.cpp - ATen's functions of each element -----------------===//

#include "Rules.h"
#include "itc/Frontend/Trigonometry.h"

#include <numbers>

namespace itc::frontend::torch {

std::pair<Expr, Expr> inCommonType(Expr lhs, Expr rhs) {
  if (lhs.type() == rhs.type())
    return {lhs, rhs};
  ElementType type =
      isFloat(lhs.type()) || isFloat(rhs.type()) ? ElementType::F32 : ElementType::I64;
  return {convert(lhs, type), convert(rhs, type)};
}

/// hir orders numbers only, and does arithmetic on nothing else.
static Expr asNumbers(Expr x) {
  return x.type() == ElementType::Bool ? convert(x, ElementType::U8) : x;
}

static Expr asTruth(Expr x) { return convert(x, ElementType::Bool); }

Expr compareValues(CompareKind kind, Expr lhs, Expr rhs) {
  auto [left, right] = inCommonType(lhs, rhs);
  return compare(kind, asNumbers(left), asNumbers(right));
}

Expr floorDivide(Expr lhs, Expr rhs) {
  Expr quotient = (lhs - floorMod(lhs, rhs)) / rhs;
  // The division is exact but for rounding, which must not cross an integer.
  return isFloat(lhs.type()) ? unary(UnaryKind::Round, quotient) : quotient;
}

static Expr truncate(Expr x) {
  return where(less(x, 0), unary(UnaryKind::Ceil, x), unary(UnaryKind::Floor, x));
}

static Expr isInfinite(Expr x) { return equal(abs(convert(x, ElementType::F32)), HUGE_VAL); }

//===----------------------------------------------------------------------===//
// One operand
//===----------------------------------------------------------------------===//

static Expr roundToDecimals(Node &node) {
  Expr x = node.self();
  double scale = std::pow(10.0, node.number("decimals", 0));
  return isFloat(x.type()) ? unary(UnaryKind::Round, x * scale) / scale : x;
}

static Expr replaceNonFinite(Node &node) {
  Expr x = node.self();
  if (!isFloat(x.type()))
    return x;
  double largest =
      node.resultRecord().type() == ElementType::F16 ? 65504 : std::numeric_limits<float>::max();
  return where(notEqual(x, x), node.number("nan", 0),
               where(equal(x, HUGE_VAL), node.number("posinf", largest),
                     where(equal(x, -HUGE_VAL), node.number("neginf", -largest), x)));
}

static Expr logit(Node &node) {
  Expr x = node.promoted("self");
  if (node.has("eps"))
    x = clamp(x, node.number("eps"), 1 - node.number("eps"));
  return log(x / (1 - x));
}

static void addUnaryRules(Rules &rules) {
  auto add = [&](llvm::StringRef names, const std::function<Expr(Expr)> &function) {
    rules.add(names, [function](Node &node) { return function(node.promoted("self")); });
  };
  using enum UnaryKind;
  for (auto [names, kind] :
       std::initializer_list<std::pair<const char *, UnaryKind>>{{"neg negative", Neg},
                                                                 {"abs absolute", Abs},
                                                                 {"sign sgn", Sign},
                                                                 {"bitwise_not", Not},
                                                                 {"sqrt", Sqrt},
                                                                 {"exp", Exp},
                                                                 {"log", Log},
                                                                 {"tanh", Tanh},
                                                                 {"erf special_erf", Erf},
                                                                 {"sin", Sin},
                                                                 {"cos", Cos}})
    add(names, [kind](Expr x) { return unary(kind, x); });
  add("floor", [](Expr x) { return isFloat(x.type()) ? unary(Floor, x) : x; });
  add("ceil", [](Expr x) { return isFloat(x.type()) ? unary(Ceil, x) : x; });
  add("trunc fix", [](Expr x) { return isFloat(x.type()) ? truncate(x) : x; });
  add("frac", [](Expr x) { return x - truncate(x); });
  add("square", [](Expr x) { return x * x; });
  add("reciprocal", [](Expr x) { return 1 / x; });
  add("rsqrt", [](Expr x) { return 1 / sqrt(x); });
  add("exp2", [](Expr x) { return binary(BinaryKind::Pow, 2, x); });
  add("expm1", expMinusOne);
  add("log1p", logOnePlus);
  add("log2", [](Expr x) { return log(x) / std::numbers::ln2; });
  add("log10", [](Expr x) { return log(x) / std::numbers::ln10; });
  add("erfc", [](Expr x) { return 1 - unary(Erf, x); });
  add("tan", [](Expr x) { return unary(Sin, x) / unary(Cos, x); });
  add("sinh", [](Expr x) { return (expMinusOne(x) - expMinusOne(-x)) / 2; });
  add("cosh", [](Expr x) { return (exp(x) + exp(-x)) / 2; });
  for (auto [name, function] :
       std::initializer_list<std::pair<const char *, Expr (*)(Expr)>>{{"sin", arcSin},
                                                                      {"cos", arcCos},
                                                                      {"tan", arcTan},
                                                                      {"sinh", arcSinh},
                                                                      {"cosh", arcCosh},
                                                                      {"tanh", arcTanh}})
    add(cat("a", name, " arc", name), function);
  rules.add("round", roundToDecimals);
  rules.add("logit", logit);
  rules.add("nan_to_num", replaceNonFinite);
  rules.add("isnan", [](Node &node) { return notEqual(node.self(), node.self()); });
  rules.add("isinf", [](Node &node) { return isInfinite(node.self()); });
  rules.add("isfinite",
            [](Node &node) { return less(abs(convert(node.self(), ElementType::F32)), HUGE_VAL); });
  rules.add("logical_not", [](Node &node) { return unary(Not, asTruth(node.self())); });
}

//===----------------------------------------------------------------------===//
// Several operands
//===----------------------------------------------------------------------===//

static Expr operand(Node &node, Node::Name name) { return asNumbers(node.promoted(name)); }

static Expr scaledBy(Node &node, Node::Name factor, Expr x) {
  return node.has(factor) ? x * operand(node, factor) : x;
}

static Expr divide(Node &node) {
  Expr lhs = operand(node, "self"), rhs = operand(node, "other");
  std::string rounding = node.text("rounding_mode", "");
  if (rounding == "floor")
    return floorDivide(lhs, rhs);
  return rounding == "trunc" && isFloat(lhs.type()) ? truncate(lhs / rhs) : lhs / rhs;
}

static Expr raiseToPower(Node &node) {
  Expr base = node.promoted("self"), exponent = node.promoted("exponent");
  return hir::getSplat(exponent.value()) == 2.0 ? base * base : power(base, exponent);
}

static Expr clampToGiven(Node &node) {
  Expr x = node.promoted("self");
  if (node.has("min"))
    x = maximum(x, node.promoted("min"));
  return node.has("max") ? minimum(x, node.promoted("max")) : x;
}

static Expr logOfExpSum(Expr lhs, Expr rhs) {
  return where(equal(lhs, rhs), lhs + std::numbers::ln2,
               maximum(lhs, rhs) + logOnePlus(exp(-abs(lhs - rhs))));
}

static Expr angleOf(Expr y, Expr x) {
  // One over a zero tells its sign.
  auto isNegative = [](Expr z) { return less(z, 0) | less(1 / z, 0); };
  Expr angle = arcTan(where(equal(y, 0) & equal(x, 0), 0, y / x));
  return where(isNegative(x), angle + where(isNegative(y), -std::numbers::pi, std::numbers::pi),
               angle);
}

static void addArithmeticRules(Rules &rules) {
  auto add = [&](llvm::StringRef names, Expr (*function)(Expr, Expr)) {
    rules.add(names, [function](Node &node) {
      Expr lhs = operand(node, "self");
      return function(lhs, operand(node, "other"));
    });
  };
  add("mul multiply", [](Expr x, Expr y) { return x * y; });
  add("floor_divide", floorDivide);
  add("remainder", [](Expr x, Expr y) { return floorMod(x, y); });
  add("fmod", [](Expr x, Expr y) { return binary(BinaryKind::Rem, x, y); });
  add("minimum min.other", [](Expr x, Expr y) { return minimum(x, y); });
  add("maximum max.other", [](Expr x, Expr y) { return maximum(x, y); });
  add("hypot", [](Expr x, Expr y) { return sqrt(x * x + y * y); });
  add("atan2 arctan2", angleOf);
  add("logaddexp", logOfExpSum);
  add("xlogy", [](Expr x, Expr y) { return where(equal(x, 0) & equal(y, y), 0, x * log(y)); });
  rules.add("add", [](Node &node) {
    return operand(node, "self") + scaledBy(node, "alpha", operand(node, "other"));
  });
  rules.add("sub subtract", [](Node &node) {
    return operand(node, "self") - scaledBy(node, "alpha", operand(node, "other"));
  });
  rules.add("rsub", [](Node &node) {
    return operand(node, "other") - scaledBy(node, "alpha", operand(node, "self"));
  });
  rules.add("div divide true_divide", divide);
  rules.add("pow", raiseToPower);
  rules.add("clamp clip clamp_min clamp_max", clampToGiven);
  rules.add("addcmul", [](Node &node) {
    return operand(node, "self") +
           scaledBy(node, "value", operand(node, "tensor1")) * operand(node, "tensor2");
  });
  rules.add("addcdiv", [](Node &node) {
    return operand(node, "self") +
           scaledBy(node, "value", operand(node, "tensor1")) / operand(node, "tensor2");
  });
  rules.add("lerp", [](Node &node) {
    return node.self() + node.promoted("weight") * (node["end"] - node.self());
  });
}

static void addLogicRules(Rules &rules) {
  using enum CompareKind;
  for (auto [names, kind] :
       std::initializer_list<std::pair<const char *, CompareKind>>{{"eq", Eq},
                                                                   {"ne not_equal", Ne},
                                                                   {"lt less", Lt},
                                                                   {"le less_equal", Le},
                                                                   {"gt greater", Gt},
                                                                   {"ge greater_equal", Ge}})
    rules.add(names,
              [kind](Node &node) { return compareValues(kind, node.self(), node["other"]); });

  for (auto [name, kind] : {std::pair{"and", BinaryKind::And}, std::pair{"or", BinaryKind::Or},
                            std::pair{"xor", BinaryKind::Xor}}) {
    rules.add(cat("bitwise_", name, " __", name, "__"), [kind](Node &node) {
      return binary(kind, node.promoted("self"), node.promoted("other"));
    });
    rules.add(cat("logical_", name), [kind](Node &node) {
      return binary(kind, asTruth(node.self()), asTruth(node["other"]));
    });
  }
  rules.add("where.self where.Scalar where.ScalarSelf where.ScalarOther", [](Node &node) {
    return where(asTruth(node["condition"]), node.promoted("self"), node.promoted("other"));
  });
  rules.add("masked_fill",
            [](Node &node) { return where(node["mask"], node.promoted("value"), node.self()); });
}

void addElementwiseRules(Rules &rules) {
  addUnaryRules(rules);
  addArithmeticRules(rules);
  addLogicRules(rules);
}

} // namespace itc::frontend::torch
