//===- TensorDistance.h - How far one tensor is from another --------------===//

#pragma once

#include "itc/Support/Tensor.h"

#include <array>

namespace itc {

/// The figures of a comparison by tensor, as Google's AI Edge Quantizer defines them, so that its
/// readers can read ITC's files.
inline constexpr std::array distanceNames{"mse", "median_diff_ratio", "cosine_similarity",
                                          "kl_divergence", "snr"};

struct TensorDistance {
  /// The tensors have one size, which is not 0. NaN counts as 1e-9, and infinity as 1e9.
  TensorDistance(const Tensor &reference, const Tensor &candidate);

  /// In the order of `distanceNames`.
  std::array<double, distanceNames.size()> figures;
  /// The sums of the squared differences, and of the reference's squares.
  double noise = 0, signal = 0;
};

} // namespace itc
