//===- Rounding.h - From weights to integers ------------------------------===//

#pragma once

#include "itc/Numerics/Covariance.h"
#include "itc/Support/Tensor.h"

#include <optional>

namespace itc {

/// How a layer's step varies from weight to weight: it is multiplied by the weight's
/// row factor and by its column's gain. The products' geometric mean is 1.
struct StepShape {
  static StepShape uniform(const WeightMatrix &weights) {
    return {Floats(weights.rows, 1), Floats(weights.columns(), 1)};
  }

  Floats rowFactors;
  /// For each column of each group of rows.
  Floats gains;
};

/// The integers that a layer may use.
struct IntegerRange {
  int highest() const { return (1 << (bits - 1)) - 1; }
  int lowest() const { return std::max(-highest() - 1, -127); }

  int bits = 8;
  /// If not 0, neighbours within runs of this length stay within `pairLimit`.
  int64_t pairRun = 0;
};

/// The layer's step below which most rows would no longer fit 8 bits.
double finestStep(const WeightMatrix &weights, const StepShape &shape, int64_t pairRun);

/// `pairRun`, or 0 if keeping pairs within their limit would cost much precision. It does where
/// neighbours are alike, as the colours of an image's first filters are.
int64_t affordablePairRun(const WeightMatrix &weights, const StepShape &shape, int64_t pairRun);

/// Whether float16 holds the weights with its full precision.
bool fitsHalf(std::span<const float> weights);

/// Each row's step: `step` times its factor, raised where the row would not fit. Below
/// 8 bits a row may be clipped instead, where that is the smaller error.
Floats chooseSteps(const WeightMatrix &weights, const StepShape &shape, std::optional<double> step,
                   IntegerRange range, ThreadPool &pool);

/// Picks the rows that gain from the trellis of `Trellis.h`, and changes their `steps` to those
/// that give the same error there. Their integers take one more bit, and the file a sixth less.
std::vector<uint8_t> chooseTrellisRows(const WeightMatrix &weights, const StepShape &shape,
                                       Floats &steps, IntegerRange range, ThreadPool &pool);

/// Integers that stand for the weights when multiplied by their row's step and their
/// column's gain. With `feedback` for each group, each rounding error is made up for by
/// the weights that are rounded later.
Tensor roundWeights(const WeightMatrix &weights, const StepShape &shape,
                    std::span<const float> steps, IntegerRange range,
                    std::span<const Feedback> feedback, ThreadPool &pool,
                    std::span<const uint8_t> onTrellis = {});

/// The fewest bits, 2 or more, that hold every integer.
int widthOf(std::span<const int8_t> integers);

} // namespace itc
