//===- Trigonometry.cpp - Inverse circular and hyperbolic functions -------===//

#include "itc/Frontend/Trigonometry.h"

#include <numbers>

namespace itc::frontend {

/// From here on, adding 1 to the square changes no float32.
static constexpr double large = 1e4;

static Expr withSignOf(Expr x, Expr magnitude) { return where(less(x, 0), -magnitude, magnitude); }

Expr expMinusOne(Expr x) {
  Expr series = x * (1 + x * (1.0 / 2 + x * (1.0 / 6 + x * (1.0 / 24 + x * (1.0 / 120)))));
  return where(less(abs(x), 0.125), series, exp(x) - 1);
}

Expr logOnePlus(Expr x) {
  // The quotient undoes the rounding of the sum.
  Expr rounded = 1 + x;
  Expr correction = where(less(abs(x), 1), x / (rounded - 1), 1);
  return where(equal(rounded, 1), x, log(rounded) * correction);
}

Expr arcTan(Expr x) {
  // Turning by 45 or 90 degrees leaves at most 22.5, where eight terms of the series do.
  Expr slope = abs(x);
  Expr isSteep = greater(slope, std::numbers::sqrt2 + 1);
  Expr isFlat = less(slope, std::numbers::sqrt2 - 1);
  Expr rest = where(isFlat, slope, where(isSteep, -1 / slope, (slope - 1) / (slope + 1)));
  Expr turned = where(isFlat, 0, where(isSteep, std::numbers::pi / 2, std::numbers::pi / 4));
  Expr square = rest * rest, series = x.graph().scalar(1.0 / 15);
  for (int power = 13; power > 0; power -= 2)
    series = 1.0 / power - square * series;
  return withSignOf(x, turned + rest * series);
}

Expr arcSin(Expr x) { return arcTan(x / sqrt((1 - x) * (1 + x))); }

Expr arcCos(Expr x) { return 2 * arcTan(sqrt((1 - x) / (1 + x))); }

Expr arcSinh(Expr x) {
  Expr size = abs(x), square = x * x;
  return withSignOf(x, where(greater(size, large), log(size) + std::numbers::ln2,
                             logOnePlus(size + square / (1 + sqrt(1 + square)))));
}

Expr arcCosh(Expr x) {
  return where(greater(x, large), log(x) + std::numbers::ln2,
               logOnePlus(x - 1 + sqrt(x - 1) * sqrt(x + 1)));
}

Expr arcTanh(Expr x) { return 0.5 * (logOnePlus(x) - logOnePlus(-x)); }

} // namespace itc::frontend
