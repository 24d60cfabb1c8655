//===- Selection.h - Results whose size depends on the data ---------------===//

#pragma once

#include "itc/Frontend/Operations.h"

namespace itc::frontend {

/// The one integer in `value` as a size. If it is computed from data, a run fails unless
/// it is from 0 to `limit`, and memory is planned for `limit`.
Dim runtimeSize(Expr value, const Dim &limit);
/// The first `count` entries of `axis`.
Expr keepFirst(Expr x, int64_t axis, Expr count);

/// The flat positions of the elements that are not zero, in rising order.
Expr flatNonZero(Expr x);
/// Their coordinates, as `[count, rank]`.
Expr nonZero(Expr x);

/// The distinct entries along an axis.
struct Distinct {
  Expr values;
  /// Where each first occurs.
  Expr firsts;
  /// Which of them each entry of the input is.
  Expr inverse;
  Expr counts;
};
/// They are in rising order if `sorted`, and else in the order that they first occur.
Distinct unique(Expr x, int64_t axis, bool sorted);

/// Greedy non-maximum suppression of `boxes`, which are `[B, N, 4]` and hold two opposite
/// corners, for each class of `scores`, which are `[B, C, N]`. A box is dropped if its
/// intersection over union with a better one is above `overlap`, or if its score is not
/// above `least`. `least`, and `most` boxes for a class, may be null. The result is
/// `[count, 3]`: the batch, the class and the box.
Expr suppressNonMaxima(Expr boxes, Expr scores, Expr overlap, Expr least, Expr most);

} // namespace itc::frontend
