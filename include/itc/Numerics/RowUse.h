//===- RowUse.h - How often the rows of a table will be looked up ---------===//

#pragma once

#include <span>
#include <vector>

namespace itc {

/// Each row's expected share of future lookups, from its count in the calibration data. Most
/// rows of a vocabulary are never seen there, and none gets a share of 0.
std::vector<double> predictRowUse(std::span<const double> counts);

} // namespace itc
