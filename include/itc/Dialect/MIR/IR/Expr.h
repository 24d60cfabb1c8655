//===- Expr.h - Arithmetic that reads as arithmetic -----------------------===//
//
// `a * b + 1` on `Expr`s builds `arith` ops. The same expression serves scalars
// and vectors, integers and floats: a literal takes its partner's type, and a
// scalar is broadcast to its partner's shape. Integers are signed.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "itc/Dialect/MIR/IR/MIROps.h"
#include "mlir/IR/Builders.h"

namespace itc::mir {

using ExprBuilder = mlir::ImplicitLocOpBuilder;

/// A value with the builder that continues from it, or a literal.
class Expr {
public:
  Expr() = default;
  Expr(ExprBuilder &builder, mlir::Value value) : builder(&builder), value(value) {}
  template <typename Number>
    requires std::is_arithmetic_v<Number>
  Expr(Number number) : literal(number) {}

  operator mlir::Value() const { return value; }
  mlir::Value getValue() const { return value; }
  mlir::Type getType() const { return value.getType(); }
  mlir::Type getElementType() const;
  bool isVector() const { return llvm::isa<mlir::VectorType>(getType()); }
  /// 1 for a scalar.
  int64_t getLanes() const {
    return isVector() ? llvm::cast<mlir::VectorType>(getType()).getNumElements() : 1;
  }
  /// The integer that this is known to be.
  std::optional<int64_t> getConstant() const;

  /// This literal, scalar or vector as a value of `type`'s shape. A literal also
  /// takes its element type.
  Expr as(ExprBuilder &builder, mlir::Type type) const;
  /// Applies a cast op that changes the element type.
  template <typename Op>
  Expr convert(mlir::Type element) const {
    auto vector = llvm::dyn_cast<mlir::VectorType>(getType());
    if (element == getElementType())
      return *this;
    return {*builder, builder->createOrFold<Op>(vector ? vector.clone(element) : element, value)};
  }
  /// Applies an op with one operand.
  template <typename Op>
  Expr apply() const {
    return {*builder, builder->createOrFold<Op>(value)};
  }
  /// Applies an op whose operands have one type, after `leading` arguments.
  template <typename Op, typename... Leading>
  static Expr combine(Expr lhs, Expr rhs, Leading... leading) {
    ExprBuilder &builder = unify({&lhs, &rhs});
    return {builder, builder.createOrFold<Op>(leading..., lhs.value, rhs.value)};
  }

  /// Gives all operands one type. At least one must not be a literal.
  static ExprBuilder &unify(std::initializer_list<Expr *> operands);

private:
  ExprBuilder *builder = nullptr;
  mlir::Value value;
  /// Holds every 64-bit integer and every double exactly.
  long double literal = 0;
};

inline Expr constant(ExprBuilder &builder, mlir::Type type, const Expr &literal) {
  return literal.as(builder, type);
}

Expr operator+(Expr lhs, Expr rhs);
Expr operator-(Expr lhs, Expr rhs);
Expr operator*(Expr lhs, Expr rhs);
/// Integers are truncated.
Expr operator/(Expr lhs, Expr rhs);
Expr operator%(Expr lhs, Expr rhs);
Expr operator&(Expr lhs, Expr rhs);
Expr operator|(Expr lhs, Expr rhs);
Expr operator<(Expr lhs, Expr rhs);
Expr operator<=(Expr lhs, Expr rhs);
inline Expr operator>(Expr lhs, Expr rhs) { return rhs < lhs; }
inline Expr operator>=(Expr lhs, Expr rhs) { return rhs <= lhs; }
Expr equal(Expr lhs, Expr rhs);
Expr select(Expr condition, Expr lhs, Expr rhs);
/// `a * b + c` in floats, rounded once.
Expr fma(Expr a, Expr b, Expr c);

/// These give `rhs` if either is NaN, and so are one instruction on x86.
inline Expr min(Expr lhs, Expr rhs) { return select(lhs < rhs, lhs, rhs); }
inline Expr max(Expr lhs, Expr rhs) { return select(lhs > rhs, lhs, rhs); }

/// The value that changes nothing when it is combined by `kind`.
Expr identityOf(ExprBuilder &builder, mlir::vector::CombiningKind kind, mlir::Type type);

} // namespace itc::mir
