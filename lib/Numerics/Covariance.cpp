//===- Covariance.cpp - How a layer's inputs move together ----------------===//

#include "itc/Numerics/Covariance.h"

#include <Eigen/Cholesky>
#include <numeric>

using namespace itc;
using Eigen::Map;
using Eigen::MatrixXf;
using Eigen::VectorXd;
using Eigen::VectorXf;

/// Rows are added so many at a time, and to so many columns in a task. Neither depends
/// on the number of threads, so no result does.
static constexpr int64_t batchRows = 256;
static constexpr int64_t bandColumns = 192;

Covariance::Covariance(int64_t groups, int64_t depth)
    : groups(groups), depth(depth), sums(groups * depth), products(groups, Floats(depth * depth)) {}

void Covariance::add(std::span<const float> row, ThreadPool &pool) {
  pending.insert(pending.end(), row.begin(), row.end());
  if (std::ssize(pending) == batchRows * groups * depth)
    flush(pool);
}

void Covariance::flush(ThreadPool &pool) {
  int64_t width = groups * depth;
  if (pending.empty())
    return;
  // Eigen's sums depend on alignment, so they run on memory of its own.
  MatrixXf batch = Map<MatrixXf>(pending.data(), width, std::ssize(pending) / width);
  pending.clear();
  if (rows == 0) {
    VectorXf mean = batch.rowwise().mean();
    origin.assign(mean.begin(), mean.end());
  }
  batch.colwise() -= Map<VectorXf>(origin.data(), width);
  VectorXf total = batch.rowwise().sum();
  Map<VectorXd>(sums.data(), width) += total.cast<double>();
  rows += batch.cols();

  int64_t bands = (depth + bandColumns - 1) / bandColumns;
  pool.forEach(groups * bands, [&](int64_t task) {
    int64_t group = task / bands, first = task % bands * bandColumns;
    int64_t columns = std::min(bandColumns, depth - first);
    auto inputs = batch.middleRows(group * depth + first, depth - first);
    Map<MatrixXf>(products[group].data(), depth, depth)
        .block(first, first, depth - first, columns) +=
        MatrixXf(inputs * inputs.topRows(columns).transpose());
  });
}

static Feedback factorGroup(Floats products, std::span<const double> sums, int64_t rows,
                            std::span<const float> gains) {
  int64_t depth = std::ssize(sums);
  auto count = static_cast<double>(std::max<int64_t>(rows, 1));
  auto covariance = [&](int64_t i, int64_t j) {
    return static_cast<float>(products[std::min(i, j) * depth + std::max(i, j)] / count -
                              sums[i] * sums[j] / square(count));
  };

  Feedback feedback{std::vector<int64_t>(depth), {}, Floats(depth), Floats(depth)};
  for (int64_t input = 0; input < depth; ++input)
    feedback.variances[input] = std::max(covariance(input, input), 0.0F);
  double damping = 0.01 + 0.4 * static_cast<double>(depth) / count;
  double floor =
      0.1 * median(feedback.variances) + 1e-6 * std::ranges::max(feedback.variances) + 1e-30;
  for (float &variance : feedback.variances)
    variance += static_cast<float>(damping * (variance + floor));
  std::ranges::iota(feedback.order, 0);
  std::ranges::sort(feedback.order, {}, [&](int64_t input) {
    return std::pair(-feedback.variances[input] * square(gains[input]), input);
  });

  // `U` is the Cholesky factor of the reversed order, reversed.
  auto inputAt = [&](int64_t position) { return feedback.order[depth - 1 - position]; };
  MatrixXf matrix = MatrixXf::Zero(depth, depth);
  for (int64_t column = 0; column < depth; ++column) {
    matrix(column, column) = feedback.variances[inputAt(column)];
    for (int64_t row = column + 1; row < depth; ++row)
      matrix(row, column) = covariance(inputAt(row), inputAt(column));
  }
  if (Eigen::LLT<Eigen::Ref<MatrixXf>>(matrix).info() != Eigen::Success || !matrix.allFinite()) {
    // Products beyond the range of floats say nothing: round plainly.
    matrix.setIdentity();
    std::ranges::fill(feedback.variances, 1);
  }
  for (int64_t column = 0; column < depth; ++column) {
    float pivot = matrix(column, column);
    feedback.innovations[inputAt(column)] = pivot * pivot;
    matrix.col(column) /= pivot;
  }
  feedback.upper = std::move(products);
  Map<MatrixXf>(feedback.upper.data(), depth, depth) = matrix.reverse();
  return feedback;
}

std::vector<Feedback> Covariance::factor(std::span<const float> gains) && {
  std::vector<Feedback> factors;
  factors.reserve(groups);
  for (int64_t group = 0; group < groups; ++group)
    factors.push_back(factorGroup(std::move(products[group]),
                                  std::span(sums).subspan(group * depth, depth), rows,
                                  gains.subspan(group * depth, depth)));
  return factors;
}
