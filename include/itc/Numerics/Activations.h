//===- Activations.h - Fitting a layer's inputs into bytes ----------------===//

#pragma once

#include "itc/Numerics/Basics.h"

namespace itc {

/// The range and the moments of each channel of a stream of rows.
class ChannelStatistics {
public:
  explicit ChannelStatistics(int64_t channels);

  /// Adds whole rows, and skips those that are not finite.
  void add(std::span<const float> values);

  int64_t channels() const { return std::ssize(lowest); }
  Floats means() const;
  /// Standard deviations, none far below the typical one: a channel that was quiet
  /// in calibration may not be later.
  Floats deviations() const;

  /// The range always includes 0.
  Floats lowest, highest;
  int64_t rows = 0;
  /// A fair sample of whole rows.
  std::vector<Floats> examples;

private:
  std::vector<double> sums, squares;
  Random random{0};
};

/// A channel's byte is `(x - center) * gain + zeroPoint`, rounded. With `perRow`, each
/// row is first scaled again to fill the range.
struct ActivationScheme {
  /// A scale for each row, for the tokens of a text. Outlying channels are tamed
  /// halfway, and the weights bear the other half. The zero point suits how lopsided rows are.
  static ActivationScheme dynamic(const ChannelStatistics &statistics, bool balanced);
  /// Fixed scales, which an epilogue can apply. `balance` goes from 0, for one scale, to
  /// 1, for a scale that fits each channel.
  static ActivationScheme fixed(const ChannelStatistics &statistics, double balance);

  /// The least scale with which a row fits, with `perRow`.
  float scaleOf(std::span<const float> row) const;
  /// Replaces rows of values by what their bytes stand for.
  void simulate(std::span<float> values) const;

  bool perRow = false;
  Floats centers, gains;
  int zeroPoint = 0;
};

bool allFinite(std::span<const float> values);

} // namespace itc
