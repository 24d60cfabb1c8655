//===- Expr.cpp - Arithmetic that reads as arithmetic ---------------------===//

#include "itc/Dialect/MIR/IR/Expr.h"

using namespace mlir;
using namespace itc;
using namespace itc::mir;

Type Expr::getElementType() const { return getElementTypeOrSelf(getType()); }

std::optional<int64_t> Expr::getConstant() const {
  return value ? getConstantIntValue(value) : static_cast<int64_t>(literal);
}

Expr Expr::as(ExprBuilder &target, Type type) const {
  auto vector = dyn_cast<VectorType>(type);
  if (value && (!vector || isVector()))
    return *this;
  if (value)
    return {target, target.createOrFold<vector::BroadcastOp>(vector.clone(getType()), value)};
  Type element = getElementTypeOrSelf(type);
  TypedAttr scalar;
  if (isa<FloatType>(element)) {
    scalar = target.getFloatAttr(element, static_cast<double>(literal));
  } else {
    uint64_t bits = literal < 0 ? static_cast<int64_t>(literal) : static_cast<uint64_t>(literal);
    scalar = target.getIntegerAttr(element, APInt(64, bits).trunc(element.getIntOrFloatBitWidth()));
  }
  return {target, arith::ConstantOp::create(target, vector ? DenseElementsAttr::get(vector, scalar)
                                                           : scalar)};
}

ExprBuilder &Expr::unify(std::initializer_list<Expr *> operands) {
  Expr model;
  for (Expr *operand : operands)
    if (operand->value && (!model.value || operand->isVector()))
      model = *operand;
  assert(model.value && "literals alone have no type");
  for (Expr *operand : operands)
    *operand = operand->as(*model.builder, model.getType());
  return *model.builder;
}

static bool holdsFloats(Expr &lhs, Expr &rhs) {
  Expr::unify({&lhs, &rhs});
  return isa<FloatType>(lhs.getElementType());
}

template <typename FloatOp, typename IntegerOp>
static Expr arithmetic(Expr lhs, Expr rhs) {
  return holdsFloats(lhs, rhs) ? Expr::combine<FloatOp>(lhs, rhs)
                               : Expr::combine<IntegerOp>(lhs, rhs);
}

static Expr compare(Expr lhs, Expr rhs, arith::CmpFPredicate floats,
                    arith::CmpIPredicate integers) {
  return holdsFloats(lhs, rhs) ? Expr::combine<arith::CmpFOp>(lhs, rhs, floats)
                               : Expr::combine<arith::CmpIOp>(lhs, rhs, integers);
}

Expr mir::operator+(Expr lhs, Expr rhs) {
  return arithmetic<arith::AddFOp, arith::AddIOp>(lhs, rhs);
}
Expr mir::operator-(Expr lhs, Expr rhs) {
  return arithmetic<arith::SubFOp, arith::SubIOp>(lhs, rhs);
}
Expr mir::operator*(Expr lhs, Expr rhs) {
  return arithmetic<arith::MulFOp, arith::MulIOp>(lhs, rhs);
}
Expr mir::operator/(Expr lhs, Expr rhs) {
  return arithmetic<arith::DivFOp, arith::DivSIOp>(lhs, rhs);
}
Expr mir::operator%(Expr lhs, Expr rhs) { return Expr::combine<arith::RemSIOp>(lhs, rhs); }
Expr mir::operator&(Expr lhs, Expr rhs) { return Expr::combine<arith::AndIOp>(lhs, rhs); }
Expr mir::operator|(Expr lhs, Expr rhs) { return Expr::combine<arith::OrIOp>(lhs, rhs); }

Expr mir::operator<(Expr lhs, Expr rhs) {
  return compare(lhs, rhs, arith::CmpFPredicate::OLT, arith::CmpIPredicate::slt);
}
Expr mir::operator<=(Expr lhs, Expr rhs) {
  return compare(lhs, rhs, arith::CmpFPredicate::OLE, arith::CmpIPredicate::sle);
}
Expr mir::equal(Expr lhs, Expr rhs) {
  return compare(lhs, rhs, arith::CmpFPredicate::OEQ, arith::CmpIPredicate::eq);
}

Expr mir::select(Expr condition, Expr lhs, Expr rhs) {
  ExprBuilder &builder = Expr::unify({&lhs, &rhs});
  return Expr::combine<arith::SelectOp>(lhs.as(builder, condition.getType()), rhs,
                                        condition.getValue());
}

Expr mir::fma(Expr a, Expr b, Expr c) {
  Expr::unify({&a, &b, &c});
  return Expr::combine<math::FmaOp>(b, c, a.getValue());
}

Expr mir::identityOf(ExprBuilder &builder, vector::CombiningKind kind, Type type) {
  using Kind = vector::CombiningKind;
  constexpr double infinity = std::numeric_limits<double>::infinity();
  unsigned width = getElementTypeOrSelf(type).getIntOrFloatBitWidth();
  switch (kind) {
  case Kind::ADD:
  case Kind::OR:
  case Kind::XOR:
  case Kind::MAXUI:
    return constant(builder, type, 0);
  case Kind::MUL:
    return constant(builder, type, 1);
  case Kind::AND:
  case Kind::MINUI:
    return constant(builder, type, -1);
  case Kind::MINSI:
    return constant(builder, type, llvm::maxIntN(width));
  case Kind::MAXSI:
    return constant(builder, type, llvm::minIntN(width));
  case Kind::MINNUMF:
  case Kind::MINIMUMF:
    return constant(builder, type, infinity);
  case Kind::MAXNUMF:
  case Kind::MAXIMUMF:
    return constant(builder, type, -infinity);
  }
  llvm_unreachable("unknown combining kind");
}
