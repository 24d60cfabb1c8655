//===- Entropy.h - How much a weight has to say ---------------------------===//

#pragma once

#include "itc/Numerics/Basics.h"

namespace itc {

/// The weights' entropy power over that of a Gaussian with their mean square, in (0, 1].
/// The coder knows each row's and each column's spread, so those are taken as given.
double relativeEntropyPower(const WeightMatrix &weights);

} // namespace itc
