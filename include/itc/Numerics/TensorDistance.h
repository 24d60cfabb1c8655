//===- TensorDistance.h - How far one tensor is from another --------------===//

#pragma once

#include "itc/Support/Tensor.h"

#include <array>

namespace itc {

/// The figures of a comparison by tensor, as Google's AI Edge Quantizer defines them, so that its
/// readers can read ITC's files.
inline constexpr std::array distanceNames{"mse", "median_diff_ratio", "cosine_similarity",
                                          "kl_divergence", "snr"};

/// The figures, in the order of their names. The tensors have one size, which is not 0. NaN counts
/// as 1e-9, and infinity as 1e9.
std::array<double, distanceNames.size()> measureDistances(const Tensor &reference,
                                                          const Tensor &candidate);

/// The sums of the squared differences, and of the reference's squares, for `f32` tensors.
std::pair<double, double> noiseAndSignal(const Tensor &reference, const Tensor &candidate);

} // namespace itc
