//===- Covariance.h - How a layer's inputs move together ------------------===//

#pragma once

#include "itc/Numerics/Basics.h"
#include "itc/Support/ThreadPool.h"

namespace itc {

/// What error feedback needs to know of one group's inputs. With their covariance
/// `H = U D U'`, in the order of rounding, an error `e` in a row of weights costs
/// `e' H e`; feedback leaves only each weight's own rounding, times its entry of `D`.
struct Feedback {
  /// The inputs, in the order that their weights are rounded.
  std::vector<int64_t> order;
  /// `U`, column-major, with ones on its diagonal and nothing meaningful below.
  Floats upper;
  /// The diagonals of `H` and `D`, by input.
  Floats variances, innovations;
};

/// The centred covariance of a stream of rows, in constant memory. A row has `depth`
/// inputs for each of `groups` independent groups.
class Covariance {
public:
  Covariance(int64_t groups, int64_t depth);

  void add(std::span<const float> row, ThreadPool &pool);
  /// Takes in the rows that `add` has held back.
  void flush(ThreadPool &pool);

  /// Factors each group, and uses up the sums. Inputs go in order of falling variance
  /// after `gains`, which has one for each input of each group. With few rows the
  /// covariance is pulled towards its diagonal, since feedback along chance
  /// correlations is worse than none.
  std::vector<Feedback> factor(std::span<const float> gains) &&;

private:
  int64_t groups, depth;
  int64_t rows = 0;
  /// Rows are summed less this, which keeps the sums' precision for their variation.
  Floats origin;
  Floats pending;
  std::vector<double> sums;
  /// The lower triangles, column-major.
  std::vector<Floats> products;
};

} // namespace itc
