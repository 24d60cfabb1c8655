//===- Runs.h - Steps whose products add up in 16 bits --------------------===//
//
// `vpmaddubsw` gives 16-bit sums of two products, and to widen those takes as long as to make
// them. So a tile widens only after a *run* of steps. Whatever the inputs, a lane's sum lies in a
// range of 255 times the magnitudes of its weights. If those add up to at most 254, the range fits
// 16 bits, provided that the lane starts from minus its middle.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "../Emitter.h"

namespace itc::codegen {

/// Whether weights are so small that their runs will repay the widening after each.
bool suitRuns(std::span<const int8_t> weights);

/// The runs of one panel: where each column's wide sum starts, and then for each run the high
/// bytes that its lanes start from, and its length.
class RunTable {
public:
  /// `data` points to bytes, and the panel has `width` columns.
  RunTable(const Pointer &data, int64_t width) : emit(*data.emitter), data(data), width(width) {}

  static int64_t bytesFor(int64_t width, int64_t taps, int64_t steps);

  /// Cuts each tap of a packed panel into the longest runs that 16 bits can sum.
  void fill(const Pointer &panel, int64_t taps, int64_t steps) const;

  /// False if the panel's runs were too short to keep.
  Expr isFilled() const { return lengthOf(first()) > 0; }
  /// One register of a row's 32-bit sums before the first run.
  Expr wideStart(int64_t vector) const;

  /// A run is named by the address of its record.
  Pointer first() const { return data + width * sizeof(int32_t); }
  Pointer after(const Pointer &run, Expr count = 1) const;
  Expr lengthOf(const Pointer &run) const;
  /// One register of a row's 16-bit sums before the run.
  Expr narrowStart(const Pointer &run, int64_t vector) const;

private:
  Emitter &emit;
  Pointer data;
  int64_t width;
};

} // namespace itc::codegen
