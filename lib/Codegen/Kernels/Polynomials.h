//===- Polynomials.h - The functions that transformers spend time in ------===//

#pragma once

#include "../Emitter.h"

namespace itc::codegen {

/// A relative error of 2e-7, or of about 1e-4.
enum class Accuracy : uint8_t { Full, Rough };

/// 2 to the power of `x`, for `x` up to 0. It is exactly 0 below -127, and NaN for NaN.
Expr emitExp2(Emitter &emit, Expr x, Accuracy accuracy);

/// GELU, to an absolute 1e-6.
Expr emitGelu(Emitter &emit, Expr x);

} // namespace itc::codegen
