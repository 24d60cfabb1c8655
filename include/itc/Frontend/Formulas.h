//===- Formulas.h - Functions that frameworks define alike ----------------===//

#pragma once

#include "itc/Frontend/Operations.h"

namespace itc::frontend {

Expr leakyRelu(Expr x, const Operand &slope);
/// `x`, or `alpha * (exp(x * inputScale) - 1)` where that is negative.
Expr elu(Expr x, double alpha, double inputScale = 1);
Expr hardSigmoid(Expr x, double alpha = 1.0 / 6, double beta = 0.5);
Expr softplus(Expr x);
/// The approximation of GELU by a hyperbolic tangent.
Expr tanhGelu(Expr x);
Expr logSoftmax(Expr x, int64_t axis);
/// The softmax, but zeros where all elements along `axis` are minus infinity.
Expr safeSoftmax(Expr x, int64_t axis);
/// Whether any element along `axes` is other than 0.
Expr anyAlong(Expr x, const Extents &axes);
/// Keeps `axes`, with an extent of 1.
Expr logSumExp(Expr x, const Extents &axes);

/// Lines `parameter` up with the axes of `[N, C, ...]` from the channels on.
Expr perChannel(Expr parameter, Expr x);
/// Normalizes each of `groups` runs of channels, together with their spatial axes.
Expr normalizeGroups(Expr x, const Dim &groups, float epsilon);
/// Repeats each entry of `axis`, as keys are for the heads of queries that share them.
Expr repeatEach(Expr x, int64_t axis, const Dim &times);

} // namespace itc::frontend
