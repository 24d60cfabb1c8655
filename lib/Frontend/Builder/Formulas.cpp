//===- Formulas.cpp - Functions that frameworks define alike --------------===//

#include "itc/Frontend/Formulas.h"

#include <numbers>

namespace itc::frontend {

Expr leakyRelu(Expr x, const Operand &slope) { return where(less(x, 0), x * slope, x); }

Expr elu(Expr x, double alpha, double inputScale) {
  return where(less(x, 0), alpha * (exp(x * inputScale) - 1), x);
}

Expr hardSigmoid(Expr x, double alpha, double beta) { return clamp(x * alpha + beta, 0, 1); }

Expr softplus(Expr x) {
  // In this form the exponential cannot overflow.
  return maximum(x, 0) + log(1 + exp(-abs(x)));
}

Expr tanhGelu(Expr x) {
  return 0.5 * x * (1 + tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
}

Expr anyAlong(Expr x, const Extents &axes) {
  return reduce(ReduceKind::Max, convert(x, ElementType::Bool), axes);
}

Expr safeSoftmax(Expr x, int64_t axis) {
  // This is how Core ATen spells it, so `hir-recognize` has one form to know.
  Expr seesAny = anyAlong(unary(UnaryKind::Not, equal(x, -HUGE_VAL)), {axis});
  return where(unary(UnaryKind::Not, seesAny), 0, softmax(x, axis));
}

Expr logSoftmax(Expr x, int64_t axis) {
  Expr shifted = x - reduce(ReduceKind::Max, x, {axis});
  return shifted - log(sum(exp(shifted), {axis}));
}

Expr logSumExp(Expr x, const Extents &axes) {
  Expr largest = reduce(ReduceKind::Max, x, axes);
  Expr shift = where(less(abs(largest), HUGE_VAL), largest, 0);
  return log(sum(exp(x - shift), axes)) + shift;
}

Expr perChannel(Expr parameter, Expr x) {
  return unsqueeze(parameter, hir::axisRange(parameter.rank(), x.rank() - 1));
}

Expr normalizeGroups(Expr x, const Dim &groups, float epsilon) {
  Dim length = floorDiv(x.dim(1), groups) * product(x.dimsFrom(2));
  return reshape(normalize(reshape(x, {x.dim(0), groups, length}), -1, epsilon, /*centered=*/true),
                 x.shape());
}

Expr repeatEach(Expr x, int64_t axis, const Dim &times) {
  axis = x.axis(axis);
  Expr spaced = unsqueeze(x, {axis + 1});
  return reshape(broadcastTo(spaced, hir::withExtent(spaced.shape(), axis + 1, times)),
                 hir::withExtent(x.shape(), axis, x.dim(axis) * times));
}

} // namespace itc::frontend
