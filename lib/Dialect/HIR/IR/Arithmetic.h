//===- Arithmetic.h - What the primitives do to single elements -----------===//
//
// Elements are widened to `double`, `int64_t` or `uint64_t`, and the result is
// narrowed again: floats round once, and integers wrap around.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "itc/Dialect/HIR/IR/HIRTypes.h"

#include <cmath>
#include <numbers>

namespace itc::hir {

template <typename T>
using Wide = std::conditional_t<!std::is_integral_v<T>, double,
                                std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>;

inline double apply(UnaryKind kind, double x) {
  switch (kind) {
  case UnaryKind::Neg:
    return -x;
  case UnaryKind::Abs:
    return std::abs(x);
  case UnaryKind::Sign:
    return x == 0 || std::isnan(x) ? x : std::copysign(1.0, x);
  case UnaryKind::Floor:
    return std::floor(x);
  case UnaryKind::Ceil:
    return std::ceil(x);
  case UnaryKind::Round:
    return std::nearbyint(x);
  case UnaryKind::Sqrt:
    return std::sqrt(x);
  case UnaryKind::Exp:
    return std::exp(x);
  case UnaryKind::Log:
    return std::log(x);
  case UnaryKind::Tanh:
    return std::tanh(x);
  case UnaryKind::Erf:
    return std::erf(x);
  case UnaryKind::Sigmoid:
    return 1 / (1 + std::exp(-x));
  case UnaryKind::Gelu:
    return x * std::erfc(-x / std::numbers::sqrt2) / 2;
  case UnaryKind::Sin:
    return std::sin(x);
  case UnaryKind::Cos:
    return std::cos(x);
  default:
    llvm_unreachable("not a function of floats");
  }
}

template <std::integral T>
T apply(UnaryKind kind, T x) {
  switch (kind) {
  case UnaryKind::Neg:
    return -static_cast<uint64_t>(x);
  case UnaryKind::Abs:
    return x > 0 ? x : apply(UnaryKind::Neg, x);
  case UnaryKind::Sign:
    return x == 0 ? 0 : x > 0 ? 1 : -1;
  case UnaryKind::Not:
    return ~x;
  default:
    llvm_unreachable("not a function of integers");
  }
}

inline double apply(BinaryKind kind, double x, double y) {
  switch (kind) {
  case BinaryKind::Add:
    return x + y;
  case BinaryKind::Sub:
    return x - y;
  case BinaryKind::Mul:
    return x * y;
  case BinaryKind::Div:
    return x / y;
  case BinaryKind::Rem:
    return std::fmod(x, y);
  case BinaryKind::Pow:
    return std::pow(x, y);
  case BinaryKind::Min:
    return std::isnan(y) ? y : std::min(x, y);
  case BinaryKind::Max:
    return std::isnan(y) ? y : std::max(x, y);
  default:
    llvm_unreachable("not a function of floats");
  }
}

template <std::integral T>
T apply(BinaryKind kind, T x, T y) {
  // The lowest integer has no quotient by -1, and the processor would trap.
  bool negates = std::is_signed_v<T> && y == T(-1);
  switch (kind) {
  case BinaryKind::Add:
    return static_cast<uint64_t>(x) + y;
  case BinaryKind::Sub:
    return static_cast<uint64_t>(x) - y;
  case BinaryKind::Mul:
    return static_cast<uint64_t>(x) * y;
  case BinaryKind::Div:
    return y == 0 ? 0 : negates ? apply(UnaryKind::Neg, x) : x / y;
  case BinaryKind::Rem:
    return y == 0 || negates ? 0 : x % y;
  case BinaryKind::Min:
    return std::min(x, y);
  case BinaryKind::Max:
    return std::max(x, y);
  case BinaryKind::And:
    return x & y;
  case BinaryKind::Or:
    return x | y;
  case BinaryKind::Xor:
    return x ^ y;
  default:
    llvm_unreachable("not a function of integers");
  }
}

template <typename T>
bool apply(CompareKind kind, T x, T y) {
  switch (kind) {
  case CompareKind::Eq:
    return x == y;
  case CompareKind::Ne:
    return x != y;
  case CompareKind::Lt:
    return x < y;
  case CompareKind::Le:
    return x <= y;
  case CompareKind::Gt:
    return x > y;
  case CompareKind::Ge:
    return x >= y;
  }
  llvm_unreachable("unknown comparison");
}

} // namespace itc::hir
