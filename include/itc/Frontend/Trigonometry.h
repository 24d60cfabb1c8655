//===- Trigonometry.h - Inverse circular and hyperbolic functions ---------===//
//
// These are rare in models, so they are spelled in primitives and have no op.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "itc/Frontend/Operations.h"

namespace itc::frontend {

/// `log(1 + x)`, which keeps its digits near 0.
Expr logOnePlus(Expr x);
Expr expMinusOne(Expr x);

Expr arcSin(Expr x);
Expr arcCos(Expr x);
Expr arcTan(Expr x);
Expr arcSinh(Expr x);
Expr arcCosh(Expr x);
Expr arcTanh(Expr x);

} // namespace itc::frontend
