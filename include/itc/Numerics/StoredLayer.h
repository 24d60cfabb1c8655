//===- StoredLayer.h - A layer as an artifact holds it --------------------===//

#pragma once

#include "itc/Support/Tensor.h"

#include <array>
#include <optional>

namespace itc {

/// The constants of one layer. docs/artifact-format.md says how they combine.
struct StoredLayer {
  /// The float weight that the layer applies, in effect.
  Tensor effectiveWeight(bool isEmbedding) const;

  Tensor weight;
  /// For integers: one of each for each row of the weight. An embedding's bias is for its columns.
  std::optional<Tensor> scales, bias;
  /// For each channel of the input. With centers, each row of the input is scaled by itself.
  std::optional<Tensor> gains, centers;
  /// What has been taken out of an embedding. See `TableFactors`.
  std::optional<Tensor> coefficients, basis;
  int64_t activationBits = 32, zeroPoint = 0;

  using Part = std::pair<const char *, std::optional<Tensor> StoredLayer::*>;
  static constexpr std::array<Part, 6> parts() {
    return {{{"scales", &StoredLayer::scales},
             {"bias", &StoredLayer::bias},
             {"gains", &StoredLayer::gains},
             {"centers", &StoredLayer::centers},
             {"coefficients", &StoredLayer::coefficients},
             {"basis", &StoredLayer::basis}}};
  }
};

} // namespace itc
