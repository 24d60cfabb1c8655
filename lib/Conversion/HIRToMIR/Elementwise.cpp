//===- Elementwise.cpp - Elementwise ops as scalar arithmetic -------------===//
//
// No input, and no masked lane, may trap or be undefined: see the guards around
// integer division and the conversion of floats.
//
//===----------------------------------------------------------------------===//

#include "Lowering.h"

#include <numbers>

using namespace mlir;
using namespace itc;
using namespace itc::lowering;
using hir::BinaryKind;
using hir::CompareKind;
using hir::UnaryKind;

static Expr notEqual(Expr lhs, Expr rhs) {
  return Expr::combine<arith::XOrIOp>(equal(lhs, rhs), 1);
}

static Expr less(Expr lhs, Expr rhs, ElementType type) {
  return isFloat(type) || isSignedInteger(type)
             ? lhs < rhs
             : Expr::combine<arith::CmpIOp>(lhs, rhs, arith::CmpIPredicate::ult);
}

/// Between floats. The processor converts float16 only to and from float32.
static Expr toWidth(Expr x, Type type) {
  Type single = Float32Type::get(type.getContext());
  if (x.getType() != single && type != single && x.getType() != type)
    x = toWidth(x, single);
  return type.getIntOrFloatBitWidth() < x.getType().getIntOrFloatBitWidth()
             ? x.convert<arith::TruncFOp>(type)
             : x.convert<arith::ExtFOp>(type);
}

static Expr toSingle(Expr x) { return toWidth(x, Float32Type::get(x.getType().getContext())); }
static Expr toDouble(Expr x) { return toWidth(x, Float64Type::get(x.getType().getContext())); }

/// Applies a function whose polynomial exists for float32 only.
template <typename Op>
static Expr approximate(Expr x) {
  return toWidth(toSingle(x).apply<Op>(), x.getType());
}

/// The sine of `x` plus `phase` half turns. The angle is reduced in doubles, so that the
/// large ones of a position embedding keep their digits.
static Expr sine(Expr x, double phase) {
  Expr halfTurns = fma(toDouble(x), std::numbers::inv_pi, phase);
  Expr whole = halfTurns.apply<math::RoundEvenOp>();
  Expr isEven = equal(whole * 0.5, (whole * 0.5).apply<math::FloorOp>());
  Expr angle = toSingle(select(isEven, halfTurns - whole, whole - halfTurns) * std::numbers::pi);
  // Taylor's series, which is within 6e-8 up to a quarter turn.
  Expr square = angle * angle, sum = -1.0 / 39916800;
  for (double coefficient : {1.0 / 362880, -1.0 / 5040, 1.0 / 120, -1.0 / 6})
    sum = fma(sum, square, coefficient);
  return toWidth(fma(sum * square, angle, angle), x.getType());
}

static Expr unary(UnaryKind kind, Expr x, ElementType type) {
  switch (kind) {
  case UnaryKind::Neg:
    return isFloat(type) ? x.apply<arith::NegFOp>() : 0 - x;
  case UnaryKind::Abs:
    return isFloat(type) ? x.apply<math::AbsFOp>() : select(less(x, 0, type), 0 - x, x);
  case UnaryKind::Sign:
    return select(less(0, x, type), 1, select(less(x, 0, type), -1, x));
  case UnaryKind::Not:
    return Expr::combine<arith::XOrIOp>(x, -1);
  case UnaryKind::Floor:
    return x.apply<math::FloorOp>();
  case UnaryKind::Ceil:
    return x.apply<math::CeilOp>();
  case UnaryKind::Round:
    return x.apply<math::RoundEvenOp>();
  case UnaryKind::Sqrt:
    return x.apply<math::SqrtOp>();
  case UnaryKind::Exp:
    return approximate<math::ExpOp>(x);
  case UnaryKind::Log:
    return approximate<math::LogOp>(x);
  case UnaryKind::Tanh:
    return approximate<math::TanhOp>(x);
  case UnaryKind::Erf:
    return approximate<math::ErfOp>(x);
  case UnaryKind::Sigmoid:
    return 1 / (1 + approximate<math::ExpOp>(x.apply<arith::NegFOp>()));
  case UnaryKind::Gelu:
    return approximate<mir::GeluOp>(x);
  case UnaryKind::Sin:
    return sine(x, 0);
  case UnaryKind::Cos:
    return sine(x, 0.5);
  }
  llvm_unreachable("unknown unary kind");
}

/// A power by squaring, for a whole `exponent` from 0 to 63.
static Expr wholePower(Expr base, Expr exponent) {
  Expr product = 1;
  for (int bit = 0; bit < 6; ++bit) {
    Expr half = (exponent * 0.5).apply<math::FloorOp>();
    product = product * select(equal(half + half, exponent), 1, base);
    base = base * base;
    exponent = half;
  }
  return product;
}

static Expr power(Expr base, Expr exponent) {
  constexpr double mostUnrolled = 4;
  APFloat known(0.0F);
  if (matchPattern(exponent.getValue(), m_ConstantFloat(&known)) && known.isInteger() &&
      known.convertToDouble() >= 1 && known.convertToDouble() <= mostUnrolled) {
    Expr product = base;
    for (auto factors = static_cast<int>(known.convertToDouble()); factors > 1; --factors)
      product = product * base;
    return product;
  }
  auto isWhole = [](Expr value) { return equal(value, value.apply<math::FloorOp>()); };
  Expr absolute = base.apply<math::AbsFOp>();
  Expr magnitude = approximate<math::ExpOp>(exponent * approximate<math::LogOp>(absolute));
  // Powers of integers are taken in doubles, and must be exact.
  if (base.getType().isF64())
    magnitude = select(isWhole(exponent) & (exponent > 0) & (exponent < 64),
                       wholePower(absolute, exponent), magnitude);
  Expr ofNegative =
      select(isWhole(exponent * 0.5), magnitude,
             select(isWhole(exponent), 0 - magnitude, std::numeric_limits<float>::quiet_NaN()));
  return select(equal(exponent, 0) | equal(base, 1), 1, select(base < 0, ofNegative, magnitude));
}

static Expr integerQuotient(Expr lhs, Expr rhs, ElementType type) {
  Expr zero = equal(rhs, 0);
  if (!isSignedInteger(type))
    return select(zero, 0, Expr::combine<arith::DivUIOp>(lhs, select(zero, 1, rhs)));
  Expr trivial = zero | equal(rhs, -1);
  return select(trivial, lhs * rhs, lhs / select(trivial, 1, rhs));
}

/// The larger or the smaller value, or NaN if either is.
static Expr extreme(Expr lhs, Expr rhs, bool larger, ElementType type) {
  // The choice gives `rhs` for NaN, so a bound that is a number goes on the left.
  if (matchPattern(rhs.getValue(), m_Constant()))
    std::swap(lhs, rhs);
  Expr chosen = select(larger ? less(rhs, lhs, type) : less(lhs, rhs, type), lhs, rhs);
  return isFloat(type) ? select(equal(lhs, lhs), chosen, lhs) : chosen;
}

static Expr binary(BinaryKind kind, Expr lhs, Expr rhs, ElementType type) {
  switch (kind) {
  case BinaryKind::Add:
    return lhs + rhs;
  case BinaryKind::Sub:
    return lhs - rhs;
  case BinaryKind::Mul:
    return lhs * rhs;
  case BinaryKind::Div:
    return isFloat(type) ? lhs / rhs : integerQuotient(lhs, rhs, type);
  case BinaryKind::Rem: {
    if (!isFloat(type))
      return select(equal(rhs, 0), 0, lhs - integerQuotient(lhs, rhs, type) * rhs);
    // In doubles, the quotient of two floats is exact up to 2^29.
    Expr x = toDouble(lhs), y = toDouble(rhs);
    Expr times = (x / y).apply<math::TruncOp>();
    return toWidth(select(equal(times, 0), x, fma(0 - times, y, x)), lhs.getType());
  }
  case BinaryKind::Pow:
    return power(lhs, rhs);
  case BinaryKind::Min:
  case BinaryKind::Max:
    return extreme(lhs, rhs, kind == BinaryKind::Max, type);
  case BinaryKind::And:
    return lhs & rhs;
  case BinaryKind::Or:
    return lhs | rhs;
  case BinaryKind::Xor:
    return Expr::combine<arith::XOrIOp>(lhs, rhs);
  }
  llvm_unreachable("unknown binary kind");
}

static Expr compare(CompareKind kind, Expr lhs, Expr rhs, ElementType type) {
  if (kind == CompareKind::Gt || kind == CompareKind::Ge)
    std::swap(lhs, rhs);
  if (kind == CompareKind::Eq)
    return equal(lhs, rhs);
  if (kind == CompareKind::Ne)
    return notEqual(lhs, rhs);
  bool strict = kind == CompareKind::Lt || kind == CompareKind::Gt;
  return strict ? less(lhs, rhs, type) : less(lhs, rhs, type) | equal(lhs, rhs);
}

/// Truncates, saturates, and takes NaN as 0.
static Expr floatToInteger(Expr x, Type result, bool isSigned) {
  unsigned width = result.getIntOrFloatBitWidth();
  x = toDouble(x);
  Expr tooLarge = x >= std::ldexp(1.0, static_cast<int>(width) - (isSigned ? 1 : 0));
  Expr inRange =
      select(equal(x, x), select(tooLarge, 0, max(x, isSigned ? llvm::minIntN(width) : 0)), 0);
  if (isSigned)
    return select(tooLarge, llvm::maxIntN(width), inRange.convert<arith::FPToSIOp>(result));
  return select(tooLarge, -1, inRange.convert<arith::FPToUIOp>(result));
}

static Expr convert(ExprBuilder &builder, Expr x, ElementType from, hir::TensorType resultType) {
  ElementType to = resultType.getHostType();
  Type result = mir::scalarTypeOf(resultType);
  bool narrows = result.getIntOrFloatBitWidth() < x.getType().getIntOrFloatBitWidth();
  if (to == ElementType::Bool)
    return notEqual(x, 0);
  if (isFloat(from) && isFloat(to))
    return toWidth(x, result);
  if (isFloat(from))
    return floatToInteger(x, result, isSignedInteger(to));
  if (isFloat(to)) {
    Type wide = result.isF16() ? builder.getF32Type() : result;
    return toWidth(isSignedInteger(from) ? x.convert<arith::SIToFPOp>(wide)
                                         : x.convert<arith::UIToFPOp>(wide),
                   result);
  }
  if (narrows)
    return x.convert<arith::TruncIOp>(result);
  return isSignedInteger(from) ? x.convert<arith::ExtSIOp>(result)
                               : x.convert<arith::ExtUIOp>(result);
}

Value lowering::lowerElementwise(ExprBuilder &builder, Operation *op) {
  hir::TensorType result = hir::typeOf(op->getResult(0));
  ElementType type = hir::typeOf(op->getOperand(0)).getHostType();
  Frame frame = Frame::of(builder, op->getOperands(), result.getShape());
  auto inputs =
      llvm::map_to_vector(op->getOperands(), [&](Value operand) { return frame.enter(operand); });
  return frame.leave(mir::buildMap(builder, frame.enter(result), inputs, [&](Exprs in) -> Expr {
    return llvm::TypeSwitch<Operation *, Expr>(op)
        .Case([&](hir::UnaryOp typed) { return unary(typed.getKind(), in[0], type); })
        .Case([&](hir::BinaryOp typed) { return binary(typed.getKind(), in[0], in[1], type); })
        .Case([&](hir::CompareOp typed) { return compare(typed.getKind(), in[0], in[1], type); })
        .Case([&](hir::SelectOp) { return select(in[0], in[1], in[2]); })
        .Case([&](hir::CastOp) { return convert(builder, in[0], type, result); });
  }));
}
