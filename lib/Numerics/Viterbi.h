//===- Viterbi.h - The nearest path through the trellis -------------------===//

#pragma once

#include <span>

namespace itc {

/// Rounds at most `trellis::bandRows` values to the integers of least squared error that the
/// trellis allows from state 0. None moves by more than 2.
void roundOnTrellis(std::span<float> values);

} // namespace itc
