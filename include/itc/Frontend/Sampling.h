//===- Sampling.h - Reading a tensor between its elements -----------------===//

#pragma once

#include "itc/Frontend/Operations.h"

namespace itc::frontend {

/// An entry along one axis, and its share in a sample.
struct Tap {
  Expr index, weight;
};
using Taps = std::vector<Tap>;

enum class Interpolation : uint8_t { Nearest, Linear, Cubic };
/// What lies beyond the entries. A reflection is about the centre of the outermost one,
/// or about its edge.
enum class Border : uint8_t { Zeros, Repeat, ReflectAtCenter, ReflectAtEdge };

/// The weight of an entry at `distance`, in Keys' cubic with the parameter `a`.
Expr cubicWeight(Expr distance, double a);

/// The taps for float `positions` along an axis. Their indices are all below `extent`.
Taps tapsAt(Expr positions, const Dim &extent, Interpolation interpolation, Border border);

/// Combines by `kind` the weighted elements of `x`. Its first axes are indexed by
/// `leading`, and each of the others has its `taps`.
Expr sample(Expr x, const std::vector<Expr> &leading, llvm::ArrayRef<Taps> taps,
            BinaryKind kind = BinaryKind::Add);

/// Reads `[N, C, spatial...]` at the points `[N, result..., axes]`. Coordinates run from
/// -1 to 1, and the last axis comes first. `padding` is `Constant`, `Edge` or `Reflect`.
Expr sampleGrid(Expr x, Expr grid, Interpolation interpolation, PadMode padding,
                bool alignsCorners);

/// The grid that the matrices `[N, axes, axes + 1]` make of the points of `spatial`.
Expr transformGrid(Expr matrices, const Shape &spatial, bool alignsCorners);

} // namespace itc::frontend
