//===- TableFactors.cpp - What the rows of a table have in common ---------===//

#include "itc/Numerics/TableFactors.h"

#include "itc/Numerics/Activations.h"

#include <Eigen/Eigenvalues>

using namespace itc;
using Eigen::Map;
using Eigen::MatrixXf;
using Eigen::VectorXf;

/// A lookup pays `mostRank` multiplications for each element, and decomposing grows with the
/// cube of the width.
static constexpr int64_t mostRank = 64, mostColumns = 2048;
static constexpr int64_t leastRows = 256, mostSampledRows = 16384, rowsPerTask = 512;
/// What an element of the mean or the basis takes in the file.
static constexpr double elementBits = 16;

/// How many of the falling `variances` to take out.
static int64_t chooseRank(const VectorXf &variances, int64_t rows) {
  int64_t rank = 0, columns = variances.size();
  for (; rank < std::min(mostRank, columns / 4); ++rank) {
    double excess = variances[rank] / variances.tail(columns - rank - 1).mean();
    // The other directions no longer pay for this one, whose coefficient takes its own bits and
    // the quarter of a bit that rounding wastes.
    double saved = (excess - 1 - std::log(excess)) / (2 * std::numbers::ln2) - 0.25;
    if (!std::isfinite(saved) ||
        saved * static_cast<double>(rows) < elementBits * static_cast<double>(columns))
      break;
  }
  return rank;
}

std::optional<TableFactors> itc::factorTable(const WeightMatrix &table, ThreadPool &pool) {
  int64_t rows = table.rows, columns = table.columns();
  if (rows < leastRows || columns > mostColumns || !allFinite(table.values))
    return std::nullopt;
  // Each row of the table is a column of these matrices.
  Map<const MatrixXf> all(table.values.data(), columns, rows);
  MatrixXf sample(columns, std::min(rows, mostSampledRows));
  for (int64_t index = 0; index < sample.cols(); ++index)
    sample.col(index) = all.col(index * rows / sample.cols());
  double energy = sample.squaredNorm() / static_cast<double>(sample.size());
  auto coarsen = [](double tolerance) {
    return [=](float value) { return roundWithin(value, tolerance); };
  };
  VectorXf mean = sample.rowwise().mean().unaryExpr(coarsen(std::sqrt(energy) / 32));
  sample.colwise() -= mean;
  Eigen::SelfAdjointEigenSolver<MatrixXf> solver(
      MatrixXf(sample * sample.transpose() / sample.cols()));
  VectorXf variances = solver.eigenvalues().reverse();
  int64_t rank = chooseRank(variances, rows);
  double savedByMean =
      std::log2(energy / variances.cwiseMax(0).mean()) / 2 * static_cast<double>(rows);
  if (solver.info() != Eigen::Success || (rank == 0 && !(savedByMean > elementBits)))
    return std::nullopt;

  float step =
      std::max(std::sqrt(12 * variances.tail(columns - rank).mean()), std::sqrt(variances[0]) / 16);
  MatrixXf directions = solver.eigenvectors().rightCols(rank).rowwise().reverse();
  MatrixXf basis = (directions * step).unaryExpr(coarsen(step / std::sqrt(columns) / 16));
  TableFactors factors{{mean.begin(), mean.end()},
                       Tensor::uninitialized(ElementType::I8, {rows, rank}),
                       Tensor::floats(basis.reshaped()).reshaped({rank, columns}),
                       Tensor::uninitialized(ElementType::F32, {rows, columns})};
  Map<Eigen::MatrixX<int8_t>> coefficients(factors.coefficients.values<int8_t>().data(), rank,
                                           rows);
  Map<MatrixXf> residual(factors.residual.values<float>().data(), columns, rows);
  pool.forEach((rows + rowsPerTask - 1) / rowsPerTask, [&](int64_t band) {
    int64_t first = band * rowsPerTask, count = std::min(rowsPerTask, rows - first);
    MatrixXf centered = all.middleCols(first, count).colwise() - mean;
    MatrixXf levels =
        (MatrixXf(directions.transpose() * centered).array() / step).rint().max(-127).min(127);
    coefficients.middleCols(first, count) = levels.cast<int8_t>();
    residual.middleCols(first, count) = centered - basis * levels;
  });
  return factors;
}
