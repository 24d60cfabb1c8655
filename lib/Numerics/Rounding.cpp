//===- Rounding.cpp - From weights to integers ----------------------------===//

#include "itc/Numerics/Rounding.h"

#include "Viterbi.h"
#include "itc/Numerics/Pairs.h"
#include "itc/Support/Trellis.h"

#include <Eigen/Core>
#include <bit>
#include <numeric>

using namespace itc;
using Eigen::ArrayXf;
using Eigen::MatrixXf;

/// A task rounds so many rows side by side, and brings so many columns up to date with
/// one product.
static constexpr int64_t bandRows = trellis::bandRows;
static constexpr int64_t blockColumns = 32;

/// The other column of a pair, or -1.
static int64_t partnerOf(int64_t column, int64_t pairRun) {
  if (pairRun == 0)
    return -1;
  int64_t within = column % pairRun;
  return (within ^ 1) < pairRun ? column - within + (within ^ 1) : -1;
}

/// Rounds the rows of `targets`, which are in units of their steps, to their levels.
static MatrixXf roundBand(const MatrixXf &targets, std::span<const float> gains, IntegerRange range,
                          const Feedback *feedback, std::span<const int> trellisRows) {
  int64_t rows = targets.rows(), depth = targets.cols();
  // A partner that is still to be rounded counts as 0, and so sets no bound.
  MatrixXf levels = MatrixXf::Zero(rows, depth);
  ArrayXf wanted(rows), lowest(rows), highest(rows), path(trellisRows.size());
  auto round = [&](int64_t column, const auto &target) {
    wanted = target.array() / gains[column];
    lowest.fill(static_cast<float>(range.lowest()));
    highest.fill(static_cast<float>(range.highest()));
    if (int64_t partner = partnerOf(column, range.pairRun); partner >= 0) {
      lowest = lowest.max(-float{pairLimit} - levels.col(partner).array());
      highest = highest.min(float{pairLimit} - levels.col(partner).array());
    }
    levels.col(column) = wanted.rint().max(lowest).min(highest);
    if (trellisRows.empty())
      return;
    wanted = wanted.max(lowest + 2).min(highest - 2);
    std::ranges::transform(trellisRows, path.begin(), [&](int row) { return wanted[row]; });
    roundOnTrellis({path.data(), trellisRows.size()});
    for (int64_t index = 0; index < path.size(); ++index)
      levels(trellisRows[index], column) = path[index];
  };
  if (!feedback) {
    for (int64_t column = 0; column < depth; ++column)
      round(column, targets.col(column));
    return levels;
  }

  Eigen::Map<const MatrixXf> upper(feedback->upper.data(), depth, depth);
  MatrixXf errors(rows, depth);
  for (int64_t first = 0; first < depth; first += blockColumns) {
    int64_t count = std::min(blockColumns, depth - first);
    MatrixXf owed = errors.leftCols(first) * upper.block(0, first, first, count);
    for (int64_t offset = 0; offset < count; ++offset) {
      int64_t position = first + offset, column = feedback->order[position];
      round(column, targets.col(column) - owed.col(offset));
      errors.col(position) = levels.col(column) * gains[column] - targets.col(column);
      for (int64_t later = offset + 1; later < count; ++later)
        owed.col(later) += errors.col(position) * upper(position, first + later);
    }
  }
  return levels;
}

Tensor itc::roundWeights(const WeightMatrix &weights, const StepShape &shape,
                         std::span<const float> steps, IntegerRange range,
                         std::span<const Feedback> feedback, ThreadPool &pool,
                         std::span<const uint8_t> onTrellis) {
  int64_t depth = weights.columns();
  int64_t groups = std::ssize(shape.gains) / depth, groupRows = weights.rows / groups;
  int64_t bands = (groupRows + bandRows - 1) / bandRows;
  Tensor integers = Tensor::uninitialized(ElementType::I8, {weights.rows, depth});
  pool.forEach(groups * bands, [&](int64_t task) {
    int64_t group = task / bands, skipped = task % bands * bandRows;
    int64_t first = group * groupRows + skipped, rows = std::min(bandRows, groupRows - skipped);
    MatrixXf targets =
        Eigen::Map<const MatrixXf>(weights.row(first).data(), depth, rows).transpose();
    targets.array().colwise() /= Eigen::Map<const ArrayXf>(&steps[first], rows);
    std::vector<int> trellisRows;
    for (int row = 0; row < rows && !onTrellis.empty(); ++row)
      if (onTrellis[first + row])
        trellisRows.push_back(row);
    MatrixXf levels = roundBand(targets, weights.ofGroup(shape.gains, first), range,
                                feedback.empty() ? nullptr : &feedback[group], trellisRows);
    Eigen::Map<Eigen::MatrixX<int8_t>>(&integers.values<int8_t>()[first * depth], depth, rows) =
        levels.transpose().cast<int8_t>();
  });
  return integers;
}

int itc::widthOf(std::span<const int8_t> integers) {
  uint8_t magnitudes = 1;
  for (int8_t integer : integers)
    magnitudes |= static_cast<uint8_t>(integer < 0 ? ~integer : integer);
  return static_cast<int>(std::bit_width(magnitudes)) + 1;
}
