//===- Entropy.cpp - How much a weight has to say -------------------------===//

#include "itc/Numerics/Entropy.h"

using namespace itc;

/// Spreads are estimated, and stored, only over this many weights or more.
static constexpr int64_t leastForSpread = 32;
/// A row or a column that is this far below the rest rounds to zeros, and gains no
/// more from being smaller still.
static constexpr double leastSpread = 0.1;

/// Turns sums of `count` squares, whose overall mean is 1, into spreads.
static Floats spreadsOf(const std::vector<double> &squares, int64_t count) {
  Floats spreads(squares.size(), 1);
  if (count >= leastForSpread)
    std::ranges::transform(squares, spreads.begin(), [&](double sum) {
      return static_cast<float>(std::max(std::sqrt(sum / static_cast<double>(count)), leastSpread));
    });
  return spreads;
}

double itc::relativeEntropyPower(const WeightMatrix &weights) {
  double deviation = rootMeanSquare(weights.values);
  if (!std::isnormal(deviation))
    return 1;
  int64_t columns = weights.columns();
  std::vector<double> rowSquares(weights.rows), columnSquares(columns);
  for (int64_t row = 0; row < weights.rows; ++row)
    rowSquares[row] =
        square(rootMeanSquare(weights.row(row)) / deviation) * static_cast<double>(columns);
  Floats rowSpreads = spreadsOf(rowSquares, columns);
  for (int64_t row = 0; row < weights.rows; ++row) {
    double scale = 1 / (deviation * rowSpreads[row]);
    for (int64_t column = 0; column < columns; ++column)
      columnSquares[column] += square(weights.values[row * columns + column] * scale);
  }
  Floats columnSpreads = spreadsOf(columnSquares, weights.rows);

  // Bins about as wide as a typical step: detail below that saves no bits.
  constexpr float binWidth = 0.25;
  constexpr int middle = 512;
  std::vector<int64_t> histogram(2 * middle + 1);
  for (int64_t row = 0; row < weights.rows; ++row) {
    auto scale = static_cast<float>(1 / (deviation * rowSpreads[row] * binWidth));
    for (int64_t column = 0; column < columns; ++column) {
      float bin =
          std::nearbyint(weights.values[row * columns + column] * scale / columnSpreads[column]);
      ++histogram[middle + static_cast<int>(std::fmin(std::fmax(bin, -middle), middle))];
    }
  }
  double nats = 0;
  for (int64_t count : histogram)
    if (double share = static_cast<double>(count) / static_cast<double>(weights.values.size());
        count > 0)
      nats -= share * std::log(share);
  double width =
      std::exp(nats) * binWidth * geometricMean(rowSpreads) * geometricMean(columnSpreads);
  return std::min(square(width) / (2 * std::numbers::pi * std::numbers::e), 1.0);
}
