//===- Sizes.cpp - Python's arithmetic on sizes, and assertions -----------===//
//
// A symbolic number is a scalar tensor. One that follows from the inputs' shapes
// folds to a constant, and may then give an extent.
//
//===----------------------------------------------------------------------===//

#include "Rules.h"

#include <numeric>

namespace itc::frontend::torch {

static std::optional<Dim> knownSize(mlir::Value value) {
  std::optional<Shape> sizes = hir::getDims(value);
  return sizes && sizes->size() == 1 ? std::optional(sizes->front()) : std::nullopt;
}

/// A rule that works on `Dim`s where both operands are such, and else on scalars.
static Rule arithmetic(Dim (*onSizes)(const Dim &, const Dim &), Expr (*onScalars)(Expr, Expr)) {
  return [=](Node &node) {
    auto [lhs, rhs] = inCommonType(node["0"], node["1"]);
    std::optional<Dim> left = knownSize(lhs.value()), right = knownSize(rhs.value());
    return left && right ? node.graph().size(onSizes(*left, *right)) : onScalars(lhs, rhs);
  };
}

static Expr asFloat(Expr x) { return convert(x, ElementType::F32); }

std::optional<std::pair<Dim, Dim>> asFraction(double number) {
  constexpr int64_t denominator = 1024, largest = 1 << 24;
  double scaled = number * denominator;
  if (scaled != std::floor(scaled) || number < 0 || number > largest)
    return std::nullopt;
  auto numerator = static_cast<int64_t>(scaled);
  int64_t common = std::gcd(numerator, denominator);
  return std::pair<Dim, Dim>{numerator / common, denominator / common};
}

/// A scalar float as a quotient of sizes, if it is one.
static std::optional<std::pair<Dim, Dim>> asFraction(mlir::Value value) {
  if (std::optional<double> number = hir::getSplat(value))
    return asFraction(*number);
  if (auto cast = value.getDefiningOp<hir::CastOp>())
    if (std::optional<Dim> size = knownSize(cast.getInput()))
      return std::pair<Dim, Dim>{*size, 1};
  auto op = value.getDefiningOp<hir::BinaryOp>();
  if (!op || (op.getKind() != BinaryKind::Mul && op.getKind() != BinaryKind::Div))
    return std::nullopt;
  auto lhs = asFraction(op.getLhs()), rhs = asFraction(op.getRhs());
  if (!lhs || !rhs)
    return std::nullopt;
  if (op.getKind() == BinaryKind::Div)
    std::swap(rhs->first, rhs->second);
  return std::pair{lhs->first * rhs->first, lhs->second * rhs->second};
}

/// `rounding` is `Floor`, `Ceil`, or nothing for truncation.
static Rule toInteger(std::optional<UnaryKind> rounding) {
  return [rounding](Node &node) {
    Expr x = node["0"];
    if (!isFloat(x.type()))
      return convert(x, ElementType::I64);
    if (auto fraction = asFraction(x.value()); fraction && fraction->second.isNonNegative() &&
                                               (rounding || fraction->first.isNonNegative()))
      return node.graph().size(rounding == UnaryKind::Ceil
                                   ? ceilDiv(fraction->first, fraction->second)
                                   : floorDiv(fraction->first, fraction->second));
    return convert(rounding ? unary(*rounding, x) : x, ElementType::I64);
  };
}

/// Checks an equation or an upper bound between sizes. Assertions about data are dropped.
static Results assertScalar(Node &node) {
  node.ignore({"assert_msg"});
  auto condition = node.self().value().getDefiningOp<hir::CompareOp>();
  std::optional<Dim> lhs = condition ? knownSize(condition.getLhs()) : std::nullopt;
  std::optional<Dim> rhs = condition ? knownSize(condition.getRhs()) : std::nullopt;
  if (lhs && rhs && condition.getKind() == CompareKind::Eq)
    node.graph().unify(*lhs, *rhs);
  else if (lhs && rhs && condition.getKind() == CompareKind::Le)
    node.graph().requireAtMost(*lhs, *rhs, cat(*lhs, " is {0}, but can be at most {1}"));
  return {};
}

static void addOperatorRules(Rules &rules) {
  auto add = [&](llvm::StringRef names, const Rule &rule) {
    rules.addIn("_operator", names, rule);
  };
  using Size = const Dim &;
  add("add",
      arithmetic([](Size x, Size y) { return x + y; }, [](Expr x, Expr y) { return x + y; }));
  add("sub",
      arithmetic([](Size x, Size y) { return x - y; }, [](Expr x, Expr y) { return x - y; }));
  add("mul",
      arithmetic([](Size x, Size y) { return x * y; }, [](Expr x, Expr y) { return x * y; }));
  add("floordiv", arithmetic(floorDiv, floorDivide));
  add("mod", arithmetic([](Size x, Size y) { return x - y * floorDiv(x, y); },
                        [](Expr x, Expr y) { return floorMod(x, y); }));
  rules.addIn("torch", "sym_min", arithmetic(min, [](Expr x, Expr y) { return minimum(x, y); }));
  rules.addIn("torch", "sym_max", arithmetic(max, [](Expr x, Expr y) { return maximum(x, y); }));
  add("truediv", [](Node &node) { return asFloat(node["0"]) / asFloat(node["1"]); });
  add("neg", [](Node &node) { return 0 - node["0"]; });
  add("pos", [](Node &node) { return node["0"]; });
  add("pow", [](Node &node) {
    auto [base, exponent] = inCommonType(node["0"], node["1"]);
    return hir::getSplat(exponent.value()) == 2.0 ? base * base : power(base, exponent);
  });
  add("and_", [](Node &node) { return node["0"] & node["1"]; });
  add("or_", [](Node &node) { return node["0"] | node["1"]; });
  using enum CompareKind;
  for (auto [name, kind] : std::initializer_list<std::pair<const char *, CompareKind>>{
           {"eq", Eq}, {"ne", Ne}, {"lt", Lt}, {"le", Le}, {"gt", Gt}, {"ge", Ge}})
    add(name, [kind](Node &node) { return compareValues(kind, node["0"], node["1"]); });
}

void addSizeRules(Rules &rules) {
  addOperatorRules(rules);
  rules.addIn("torch", "sym_not", [](Node &node) { return unary(UnaryKind::Not, node["0"]); });
  rules.addIn("torch", "sym_ite",
              [](Node &node) { return where(node["0"], node["1"], node["2"]); });
  rules.addIn("torch", "sym_float", [](Node &node) { return asFloat(node["0"]); });
  rules.addIn("torch", "_sym_sqrt", [](Node &node) { return sqrt(asFloat(node["0"])); });
  rules.addIn("torch", "sym_int", toInteger({}));
  rules.addIn("math", "trunc", toInteger({}));
  rules.addIn("math", "floor", toInteger(UnaryKind::Floor));
  rules.addIn("math", "ceil", toInteger(UnaryKind::Ceil));

  rules.add("sym_size.int",
            [](Node &node) { return node.graph().size(node.self().dim(node.integer("dim"))); });
  rules.add("sym_numel",
            [](Node &node) { return node.graph().size(product(node.self().shape())); });
  rules.add("item _local_scalar_dense", [](Node &node) {
    Expr x = reshape(node.self(), {});
    return isFloat(x.type()) || x.type() == ElementType::Bool ? x : convert(x, ElementType::I64);
  });

  rules.add("_assert_scalar", assertScalar);
  rules.add(
      "_assert_async _assert_tensor_metadata sym_constrain_range sym_constrain_range_for_size",
      [](Node &node) {
        node.ignore({"a", "assert_msg", "max", "min", "self", "size", "stride"});
        return Results();
      });
}

} // namespace itc::frontend::torch
