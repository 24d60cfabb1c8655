//===- TableFactors.h - What the rows of a table have in common -----------===//

#pragma once

#include "itc/Numerics/Basics.h"
#include "itc/Support/Tensor.h"
#include "itc/Support/ThreadPool.h"

#include <optional>

namespace itc {

/// A table as `mean + coefficients * basis + residual`. The coefficients are so coarse that the
/// residual is as strong along the basis as across it, and then next to no bit is spent twice.
struct TableFactors {
  Floats mean;
  /// `i8` of shape `[rows, rank]`, and `f32` of shape `[rank, columns]`. The rank may be 0.
  Tensor coefficients, basis;
  Tensor residual;
};

/// Null unless the factors save more bits than they take.
std::optional<TableFactors> factorTable(const WeightMatrix &table, ThreadPool &pool);

} // namespace itc
