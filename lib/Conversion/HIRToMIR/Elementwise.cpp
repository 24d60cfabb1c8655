//===- Elementwise.cpp - Elementwise ops as scalar arithmetic -------------===//
//
// No input, and no masked lane, may trap or be undefined: see the guards around
// integer division and the conversion of floats.
//
//===----------------------------------------------------------------------===//

#include "Lowering.h"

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
    return x.apply<math::ExpOp>();
  case UnaryKind::Log:
    return x.apply<math::LogOp>();
  case UnaryKind::Tanh:
    return x.apply<math::TanhOp>();
  case UnaryKind::Erf:
    return x.apply<math::ErfOp>();
  case UnaryKind::Sigmoid:
    return 1 / (1 + x.apply<arith::NegFOp>().apply<math::ExpOp>());
  case UnaryKind::Gelu:
    return x.apply<mir::GeluOp>();
  case UnaryKind::Sin:
    return x.apply<math::SinOp>();
  case UnaryKind::Cos:
    return x.apply<math::CosOp>();
  }
  llvm_unreachable("unknown unary kind");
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
  Expr magnitude =
      (exponent * base.apply<math::AbsFOp>().apply<math::LogOp>()).apply<math::ExpOp>();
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

static Expr binary(ExprBuilder &builder, BinaryKind kind, Expr lhs, Expr rhs, ElementType type) {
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
    Expr x = lhs.convert<arith::ExtFOp>(builder.getF64Type()),
         y = rhs.convert<arith::ExtFOp>(builder.getF64Type());
    Expr times = (x / y).apply<math::TruncOp>();
    return select(equal(times, 0), x, fma(0 - times, y, x)).convert<arith::TruncFOp>(lhs.getType());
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
static Expr floatToInteger(ExprBuilder &builder, Expr x, Type result, bool isSigned) {
  unsigned width = result.getIntOrFloatBitWidth();
  x = x.convert<arith::ExtFOp>(builder.getF64Type());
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
    return narrows ? x.convert<arith::TruncFOp>(result) : x.convert<arith::ExtFOp>(result);
  if (isFloat(from))
    return floatToInteger(builder, x, result, isSignedInteger(to));
  if (isFloat(to))
    return isSignedInteger(from) ? x.convert<arith::SIToFPOp>(result)
                                 : x.convert<arith::UIToFPOp>(result);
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
        .Case([&](hir::BinaryOp typed) {
          return binary(builder, typed.getKind(), in[0], in[1], type);
        })
        .Case([&](hir::CompareOp typed) { return compare(typed.getKind(), in[0], in[1], type); })
        .Case([&](hir::SelectOp) { return select(in[0], in[1], in[2]); })
        .Case([&](hir::CastOp) { return convert(builder, in[0], type, result); });
  }));
}
