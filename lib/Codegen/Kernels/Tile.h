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

/// So few rows wait for their weights to arrive. They have no use for runs, and leave registers
/// for a wider panel.
inline constexpr int64_t fewRows = 2, fewRowsVectors = 4;

inline int64_t mostTileVectors(const Target &target) { return target.registers / 8; }

/// The bytes of input in a block of rows: under half of the smallest second-level
/// cache that a target is likely to have.
inline int64_t blockBytes(const Target &target) { return target.lanes * 24 * 1024; }

/// How far `DotKind::SaturatingPairs` can add products in 16 bits.
enum class NarrowSums : uint8_t {
  /// Not at all, so bytes are widened first.
  None,
  /// For one step.
  Pairs,
  /// For the runs of steps in a `RunTable`. The panel and the sums must be dense.
  Runs,
};

struct TileKind {
  /// Bytes times `i8` weights, or `i16` times `i16`, summed in `i32`; otherwise floats.
  bool integer = false;
  /// The panel's elements. Floats widen them in registers.
  ElementType weights = ElementType::F32;
  /// The panel's width, in registers.
  int64_t vectors = 1;
  NarrowSums narrow = NarrowSums::Pairs;
  /// `tileRows` or `fewRows`.
  int64_t mostRows = tileRows;

  /// The inputs that one step of the innermost loop takes.
  int64_t depthPerStep() const { return integer ? 4 / byteWidth(weights) : 1; }
  int64_t stepBytes(const Target &target) const {
    return vectors * target.lanes * depthPerStep() * byteWidth(weights);
  }
};

/// Whether the target has a fast dot product of 16-bit integers.
inline bool multipliesWords(const Target &target) { return target.dot != DotKind::SignedQuads; }

/// What a tile of bytes takes from each input before it multiplies.
inline int64_t inputShift(const Target &target) {
  return target.dot == DotKind::SignedQuads ? 128 : 0;
}

/// The sum for row `r` runs over `input[rowOffsets[r] + tapOffsets[t] + k]`, for each
/// tap `t` and the `k` of `steps` steps. Taps let a convolution read its windows where
/// they lie.
struct TileCall {
  /// From 1 to the kind's `mostRows`.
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
  /// The panel's `RunTable`, for `NarrowSums::Runs`.
  Pointer runs;
};

/// The `upcomingStride` with which so many tiles fetch a whole panel between them, if they can.
Expr shareOfPrefetch(Emitter &emit, const TileKind &kind, Expr tiles);

/// `rowOffsets` for rows that are `stride` apart. The first is 0, and can serve as the only tap's.
Pointer stackRowOffsets(Emitter &emit, Expr stride);

void callTile(KernelEmitter &emit, const TileKind &kind, const TileCall &call);

/// Rows of floats, or of pairs of 16-bit integers in their place, `stride` apart.
struct Matrix {
  Pointer row(const Expr &index) const { return data + data.emitter->index(index) * stride; }

  Pointer data;
  Expr stride;
};

/// One tile of a product of two run-time matrices.
void multiplyMatrices(KernelEmitter &emit, const TileKind &kind, Expr rows, const Matrix &lhs,
                      Expr steps, const Matrix &rhs, const Matrix &product);

} // namespace itc::codegen
