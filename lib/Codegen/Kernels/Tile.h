//===- Tile.h - The register tile -----------------------------------------===//
//
// Every product of matrices, a convolution included, is made of calls to a tile: a
// few rows of the input times one *panel* of columns, summed in registers. A tile is
// a function of its own that all layers share. That keeps images small, and keeps an
// epilogue's registers away from the loop that matters.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "Kernels.h"

namespace itc::codegen {

/// Six rows by an eighth of the registers leave enough for a row of the panel and a
/// broadcast input, and six row addresses fit the general registers.
inline constexpr int64_t tileRows = 6;

inline int64_t mostTileVectors(const Target &target) { return target.registers / 8; }

struct TileKind {
  /// Bytes times `i8` weights, summed in `i32`; otherwise floats.
  bool integer = false;
  /// The panel's elements. Floats widen them in registers.
  ElementType weights = ElementType::F32;
  /// The panel's width, in registers.
  int64_t vectors = 1;
  /// Whether two adjacent products may sum to more than 16 bits.
  bool pairsOverflow = false;

  /// The inputs that one step of the innermost loop takes.
  int64_t depthPerStep() const { return integer ? 4 : 1; }
};

/// The sum for row `r` runs over `input[rowOffsets[r] + tapOffsets[t] + k]`, for each
/// tap `t` and the `k` of `steps` steps. Taps let a convolution read its windows where
/// they lie.
struct TileCall {
  /// From 1 to `tileRows`.
  Expr rows;
  Pointer input;
  Pointer rowOffsets;
  Pointer tapOffsets;
  Expr taps;
  Expr steps;
  Pointer panel;
  /// In bytes, from one step to the next.
  Expr panelStride;
  Pointer sums;
  /// In elements, from one row to the next.
  Expr sumStride;
  /// Memory that is needed soon. Each step fetches some and moves on by so many bytes.
  Pointer upcoming;
  Expr upcomingStride;
};

/// The most that `upcomingStride` can usefully be.
int64_t mostPrefetchBytes(const Target &target, const TileKind &kind);

void callTile(KernelEmitter &emit, const TileKind &kind, const TileCall &call);

/// Rows of floats, `stride` apart.
struct Matrix {
  Pointer row(const Expr &index) const { return data + data.emitter->index(index) * stride; }

  Pointer data;
  Expr stride;
};

/// One tile of a product of two run-time matrices.
void multiplyFloats(KernelEmitter &emit, int64_t vectors, Expr rows, const Matrix &lhs, Expr depth,
                    const Matrix &rhs, const Matrix &product);

} // namespace itc::codegen
