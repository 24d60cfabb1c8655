//===- Panels.h - Laying out the right-hand side of a product -------------===//

#pragma once

#include "Runs.h"
#include "Tile.h"

namespace itc::codegen {

/// A weight of `groups * columns` rows, each of `taps` runs of `depth` elements, as
/// the tile reads it: `[group][panel][tap][step][column][element]`, padded with zeros.
/// An integer panel ends with the sum of each column, for the zero point, and then with
/// its `RunTable` if it has one.
struct PanelLayout {
  /// Picks the tile, and proves from the integers whether pairs can overflow.
  PanelLayout(const Target &target, mir::WeightOp weight, ElementType inputs, const Dim &rows,
              int64_t groups, int64_t depth);

  int64_t steps() const { return llvm::divideCeilSigned(depth, tile.depthPerStep()); }
  int64_t panelsPerGroup() const { return llvm::divideCeilSigned(columns, width); }
  int64_t stepBytes() const { return width * tile.depthPerStep() * byteWidth(tile.weights); }
  int64_t sumsOffset() const { return taps * steps() * stepBytes(); }
  int64_t runsOffset() const {
    return sumsOffset() + (tile.integer ? width * byteWidth(ElementType::I32) : 0);
  }
  int64_t panelBytes() const {
    return runsOffset() + (tile.narrow == NarrowSums::Runs
                               ? llvm::alignTo(RunTable::bytesFor(width, taps, steps()), 64)
                               : 0);
  }

  TileKind tile;
  int64_t groups, columns, taps, depth, width;
};

/// The weight's panels, which the runtime makes when it loads the model.
Pointer residentPanels(KernelEmitter &emit, mir::WeightOp weight, const PanelLayout &layout);

/// The number of vectors in a panel that covers `columns` soonest.
int64_t chooseTileVectors(const Target &target, int64_t columns, int64_t mostRows = tileRows);

/// Some of a panel's columns, a power of two of them: LLVM handles other vectors lane by lane.
struct Piece {
  int64_t offset;
  Lanes lanes;
};

/// Emits `body` for the pieces of the panel that starts at `column`, of `columns` in all.
void withPiecesOfPanel(Emitter &emit, Expr column, const Dim &columns, int64_t width,
                       llvm::function_ref<void(llvm::ArrayRef<Piece>)> body);

/// Copies a float matrix, with any strides, to rows that are `stride` apart. Both of
/// its extents may be rounded up to whole vectors, with any values.
void packMatrix(Emitter &emit, const Pointer &source, const Dim &rowStride, const Dim &columnStride,
                Expr rows, Expr columns, const Pointer &destination, Expr stride);

} // namespace itc::codegen
