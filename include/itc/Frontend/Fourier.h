//===- Fourier.h - Discrete Fourier transforms ----------------------------===//

#pragma once

#include "itc/Frontend/Operations.h"

namespace itc::frontend {

/// Complex numbers. Real ones have no `imaginary` part.
struct Complex {
  /// From a last axis of one part or two.
  static Complex unpack(Expr parts);
  /// With the two parts as a last axis.
  Expr pack() const;
  /// Applies to each part a function that is linear.
  Complex map(llvm::function_ref<Expr(Expr)> function) const {
    return {function(real), imaginary ? function(imaginary) : Expr()};
  }

  Expr real, imaginary;
};

/// The transforms along the last axis. They hold no weights, and are never quantized.
Complex fourier(const Complex &signal);
Complex inverseFourier(const Complex &spectrum);

/// Replaces the last axis by two: the frames, `step` apart, and their `length` entries.
Expr frames(Expr signal, const Dim &length, const Dim &step);

} // namespace itc::frontend
