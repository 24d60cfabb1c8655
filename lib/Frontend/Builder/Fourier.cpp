//===- Fourier.cpp - Discrete Fourier transforms --------------------------===//
//
// A short transform is a matrix product. A long one is split into short ones, as
// Cooley and Tukey do.
//
//===----------------------------------------------------------------------===//

#include "itc/Frontend/Fourier.h"

#include "itc/Support/Error.h"

#include <numbers>

namespace itc::frontend {

Complex Complex::unpack(Expr parts) {
  if (parts.dim(-1) != 1 && parts.dim(-1) != 2)
    fail("expected a last axis of 1 or 2 parts, but found ", bracketed(parts.shape()));
  auto part = [&](int64_t index) { return take(parts, parts.graph().size(index), -1); };
  return {part(0), parts.dim(-1) == 2 ? part(1) : Expr()};
}

Expr Complex::pack() const {
  return concat({unsqueeze(real, {-1}), unsqueeze(imaginary, {-1})}, -1);
}

/// `exp(-2 pi i * row * column / period)`.
static Complex rootsOfUnity(GraphBuilder &graph, const Dim &rows, const Dim &columns,
                            const Dim &period) {
  Expr steps = binary(BinaryKind::Rem, graph.iota(2, 0, rows) * graph.iota(2, 1, columns), period);
  Expr angle = convert(steps, ElementType::F32) / period * (-2 * std::numbers::pi);
  return {unary(UnaryKind::Cos, angle), unary(UnaryKind::Sin, angle)};
}

static Complex multiply(const Complex &lhs, const Complex &rhs,
                        llvm::function_ref<Expr(Expr, Expr)> times) {
  Complex result = rhs.map([&](Expr part) { return times(lhs.real, part); });
  if (!lhs.imaginary)
    return result;
  return {result.real - times(lhs.imaginary, rhs.imaginary),
          result.imaginary + times(lhs.imaginary, rhs.real)};
}

static Complex transformDirectly(const Complex &signal) {
  Expr like = signal.real;
  const Dim &length = like.dim(-1);
  // With a batch axis, the basis is no layer's weight.
  Complex basis = rootsOfUnity(like.graph(), length, length, length).map([](Expr part) {
    return withRank(part, 3);
  });
  return multiply(signal, basis, [&](Expr part, Expr matrix) {
    Expr rows = reshape(part, {1, product(like.dimsBefore(like.rank() - 1)), length});
    return reshape(like.with(like.emit().matmul(rows.value(), matrix.value())), like.shape());
  });
}

/// The factor to split off `length`, or 1 if it is short, prime or not known.
static int64_t factorOf(const Dim &length) {
  constexpr int64_t longestDirect = 64;
  int64_t known = length.constant().value_or(0);
  if (known <= longestDirect)
    return 1;
  auto factor = static_cast<int64_t>(std::sqrt(known));
  while (known % factor != 0)
    --factor;
  return factor;
}

Complex fourier(const Complex &signal) {
  Expr like = signal.real;
  const Dim &length = like.dim(-1);
  int64_t coarse = factorOf(length);
  if (coarse == 1)
    return transformDirectly(signal);

  Dim fine = floorDiv(length, coarse), rows = product(like.dimsBefore(like.rank() - 1));
  auto swap = [](Expr part) { return swapAxes(part, 1, 2); };
  Complex grid = signal.map([&](Expr part) { return reshape(part, {rows, coarse, fine}); });
  Complex turned =
      multiply(fourier(grid.map(swap)), rootsOfUnity(like.graph(), fine, coarse, length),
               [](Expr lhs, Expr rhs) { return lhs * rhs; });
  return fourier(turned.map(swap)).map([&](Expr part) {
    return reshape(swap(part), like.shape());
  });
}

Complex inverseFourier(const Complex &spectrum) {
  auto conjugate = [](const Complex &value) {
    return Complex{value.real, value.imaginary ? -value.imaginary : Expr()};
  };
  return conjugate(fourier(conjugate(spectrum))).map([](Expr part) { return part / part.dim(-1); });
}

Expr frames(Expr signal, const Dim &length, const Dim &step) {
  GraphBuilder &graph = signal.graph();
  graph.requireAtMost(1, step, "expected a step of 1 or more, but found {1}");
  graph.requireNonNegative(length);
  graph.requireAtMost(length, signal.dim(-1), "a frame has {0} entries, but the signal only {1}");
  Dim count = floorDiv(signal.dim(-1) - length, step) + 1;
  return take(signal, graph.iota(2, 0, count) * step + graph.iota(2, 1, length), -1);
}

} // namespace itc::frontend
