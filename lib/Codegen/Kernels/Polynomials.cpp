//===- Polynomials.cpp - The functions that transformers spend time in ----===//
//
// The coefficients are minimax fits, from the highest power down.
//
//===----------------------------------------------------------------------===//

#include "Polynomials.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;

static Expr horner(Expr x, ArrayRef<double> coefficients) {
  Expr sum = coefficients.front();
  for (double coefficient : coefficients.drop_front())
    sum = fma(sum, x, coefficient);
  return sum;
}

/// `emitExp2` for `x` from -127 on.
static Expr exp2InRange(Emitter &emit, Expr x, Accuracy accuracy) {
  // The sum's low bits are the nearest integer, as the exponent of a float.
  constexpr double shifter = 0x1.8p23 + 127;
  Expr shifted = x + shifter;
  Expr exponent =
      Expr::combine<arith::ShLIOp>(shifted.convert<arith::BitcastOp>(emit.getI32Type()), 23);
  // Fitted for the relative error on [-0.5, 0.5].
  static constexpr double full[]{0.00132647424, 0.00967152224, 0.055507338,
                                 0.240222419,   0.693146978,   1};
  static constexpr double rough[]{0.0550089512, 0.24221101, 0.69328293, 1};
  Expr power = horner(x - (shifted - shifter), accuracy == Accuracy::Full ? ArrayRef(full) : rough);
  return power * exponent.convert<arith::BitcastOp>(emit.getF32Type());
}

Expr codegen::emitExp2(Emitter &emit, Expr x, Accuracy accuracy) {
  return exp2InRange(emit, max(-127, x), accuracy);
}

Expr codegen::emitGelu(Emitter &emit, Expr x) {
  // gelu(x) = max(x, 0) - |x| P(Z > |x|). The logarithm of that probability is nearly
  // a parabola. It is fitted up to 6, beyond which the term is under 1e-8.
  Expr magnitude = min(x.apply<math::AbsFOp>(), 6);
  Expr logarithm = horner(
      magnitude, {-0.000491741416, 0.00722375496, -0.0522060469, -0.459539007, -1.15101867, -1});
  Expr tail = exp2InRange(emit, logarithm, Accuracy::Full);
  return fma(magnitude.apply<arith::NegFOp>(), tail, max(0, x));
}
