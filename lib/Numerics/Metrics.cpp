//===- Metrics.cpp - How far one output is from another -------------------===//

#include "itc/Numerics/Metrics.h"

#include "itc/Numerics/Basics.h"
#include "itc/Support/Error.h"

#include <Eigen/Core>

using namespace itc;
using Eigen::ArrayXd;

const char *itc::nameOf(Metric metric) {
  if (metric == Metric::KL)
    return "kl";
  return metric == Metric::Relative ? "relative" : "mismatch";
}

Metric itc::metricNamed(std::string_view name) {
  for (Metric metric : {Metric::KL, Metric::Relative, Metric::Mismatch})
    if (name == nameOf(metric))
      return metric;
  fail("expected the metric kl, relative or mismatch, but found '", name, "'");
}

double itc::defaultLimit(Metric metric) { return metric == Metric::KL ? 0.005 : 0.02; }

double Criterion::fromAdditive(double error) const {
  return metric == Metric::Relative ? std::sqrt(error) : error;
}

ClassRows::ClassRows(const Extents &shape, std::optional<int64_t> probabilityAxis) {
  int64_t axis = probabilityAxis.value_or(std::ssize(shape) - 1);
  classes = axis < 0 ? 1 : shape[axis];
  stride = axis < 0 ? 1 : denseStrides(shape)[axis];
  count = elementCount(shape) / std::max<int64_t>(classes, 1);
}

//===----------------------------------------------------------------------===//
// Tally
//===----------------------------------------------------------------------===//

Tally::Sums &Tally::Sums::operator+=(const Sums &other) {
  error += other.error;
  weight += other.weight;
  logitChange += other.logitChange;
  uncertainty += other.uncertainty;
  return *this;
}

Tally::Sums &Tally::operator[](size_t sample) {
  samples.resize(std::max(samples.size(), sample + 1));
  return samples[sample];
}

Tally::Sums Tally::total() const {
  Sums all;
  for (const Sums &sample : samples)
    all += sample;
  return all;
}

double Tally::mean() const {
  Sums all = total();
  return all.error / (all.weight > 0 ? all.weight : 1);
}

double Tally::upperBound() const {
  double ratio = mean(), weight = total().weight, count = 0, residuals = 0, squaredShares = 0;
  if (!std::isfinite(ratio) || weight == 0)
    return ratio;
  for (const Sums &sample : samples) {
    count += sample.weight > 0 || sample.error > 0 ? 1 : 0;
    residuals += square(sample.error - ratio * sample.weight);
    squaredShares += square(sample.weight / weight);
  }
  // The mean of skewed errors is close to log-normal, and is usually found too low.
  double logVariance = std::log1p(square(leastSpread) * squaredShares);
  double skewed = ratio * std::exp(logVariance / 2 + 1.645 * std::sqrt(logVariance));
  // One sample shows no spread, so assume a large one.
  if (count < 2)
    return std::max(3 * ratio, skewed);
  double standardError = std::sqrt(residuals * count / (count - 1)) / weight;
  // Close to Student's t at 95%, for any number of samples.
  double quantile = 1.645 + 1.5 / (count - 1) + 3 / square(count - 1);
  return std::max(ratio + quantile * standardError, skewed);
}

//===----------------------------------------------------------------------===//
// Adding outputs
//===----------------------------------------------------------------------===//

static ArrayXd logSoftmax(const ArrayXd &logits) {
  // A class that is masked out has no probability, but still a finite logarithm.
  ArrayXd shifted = (logits - logits.maxCoeff()).max(-1e4);
  return shifted - std::log(shifted.exp().sum());
}

static ArrayXd logitsOf(const Tensor &output, const ClassRows &rows, int64_t index,
                        bool areProbabilities) {
  ArrayXd row(rows.classes);
  for (int64_t column = 0; column < rows.classes; ++column)
    row[column] = output.at<double>(rows.start(index) + column * rows.stride);
  if (rows.classes == 1)
    row = Eigen::Array2d(areProbabilities ? 1 - row[0] : 0, row[0]);
  // Floats cannot tell probabilities this small, or this close to 1, apart.
  return areProbabilities ? ArrayXd((row < 1e-12).select(1e-12, row).log()) : row;
}

static bool isUsable(const ArrayXd &logits) {
  return !logits.isNaN().any() && std::isfinite(logits.maxCoeff());
}

static Tally::Sums compareRow(const ArrayXd &reference, const ArrayXd &candidate) {
  if (!isUsable(candidate))
    return {.error = INFINITY, .weight = 1};
  ArrayXd before = logSoftmax(reference);
  ArrayXd change = logSoftmax(candidate) - before, probabilities = before.exp();
  // For a small change, KL is half its variance under the reference. Here that variance
  // is taken under a softer distribution, and as if every row were equally uncertain.
  ArrayXd soft = probabilities.sqrt();
  soft /= soft.sum();
  double variance = (soft * (change - (soft * change).sum()).square()).sum();
  return {.error = std::max(-(probabilities * change).sum(), 0.0),
          .weight = 1,
          .logitChange = variance / std::max(1 - soft.square().sum(), 1e-9),
          .uncertainty = std::max(1 - probabilities.square().sum(), 1e-6)};
}

/// The mean KL of a row's logits, each taken as two classes.
static double labelDivergence(const ArrayXd &reference, const ArrayXd &candidate) {
  auto softplus = [](const ArrayXd &x) -> ArrayXd { return x.max(0) + (-x.abs()).exp().log1p(); };
  ArrayXd before = reference.max(-1e4), after = candidate.max(-1e4);
  return (softplus(after) - softplus(before) - before.logistic() * (after - before)).max(0).mean();
}

static int64_t topClass(const ArrayXd &logits) {
  return std::ranges::max_element(logits) - logits.begin();
}

Tally::Sums &ErrorSum::sumsOf(int32_t part) {
  size_t index = criterion.isStrict ? part : 0;
  byPart.resize(std::max(byPart.size(), index + 1));
  return byPart[index][samples];
}

void ErrorSum::addClasses(const Tensor &reference, const Tensor &candidate, Parts parts) {
  ClassRows rows(reference.shape(), criterion.probabilityAxis);
  bool areProbabilities = criterion.probabilityAxis.has_value();
  for (int64_t row = 0; row < rows.count; ++row) {
    int32_t part = parts.empty() ? 0 : parts[rows.start(row)];
    ArrayXd before = logitsOf(reference, rows, row, areProbabilities);
    if (part == ignoredPart || !isUsable(before))
      continue;
    ArrayXd after = logitsOf(candidate, rows, row, areProbabilities);
    Tally::Sums sums = compareRow(before, after);
    sumsOf(part) += sums;
    if (!criterion.isStrict || !std::isfinite(sums.error))
      continue;
    int64_t winner = topClass(before);
    ++wins[winner];
    byDecision.resize(samples + 1);
    byDecision[samples][winner == topClass(after) ? winner : -1] += sums;
    if (!areProbabilities && rows.classes > 1)
      byLabel[samples] += {.error = labelDivergence(before, after), .weight = 1};
  }
}

void ErrorSum::addElements(const Tensor &reference, const Tensor &candidate, Parts parts) {
  Tensor expected = reference.cast(ElementType::F64), found = candidate.cast(ElementType::F64);
  std::span<const double> before = expected.values<double>(), after = found.values<double>();
  for (size_t index = 0; index < before.size();) {
    int32_t part = parts.empty() ? 0 : parts[index];
    Tally::Sums sums;
    for (; index < before.size() && (parts.empty() || parts[index] == part); ++index) {
      if (!std::isfinite(before[index]))
        continue;
      if (criterion.metric == Metric::Mismatch) {
        sums.error += before[index] == after[index] ? 0 : 1;
        ++sums.weight;
      } else {
        sums.error += std::isfinite(after[index]) ? square(after[index] - before[index]) : INFINITY;
        sums.weight += square(before[index]);
      }
    }
    if (part != ignoredPart)
      sumsOf(part) += sums;
  }
}

void ErrorSum::add(const Tensor &reference, const Tensor &candidate, Parts parts) {
  if (reference.shape() != candidate.shape()) {
    auto size = static_cast<double>(std::max(reference.size(), candidate.size()));
    sumsOf(0) += {.error = criterion.metric == Metric::Mismatch ? size : INFINITY, .weight = size};
  } else if (criterion.metric == Metric::KL) {
    addClasses(reference, candidate, parts);
  } else {
    addElements(reference, candidate, parts);
  }
}

//===----------------------------------------------------------------------===//
// Results
//===----------------------------------------------------------------------===//

/// If one class wins nearly every row, the rows where either model picks another.
std::optional<Tally> ErrorSum::rareRows() const {
  constexpr double nearlyAll = 0.9;
  double rows = 0;
  for (auto [winner, count] : wins)
    rows += static_cast<double>(count);
  auto usual = std::ranges::find_if(wins, [&](const auto &entry) {
    return static_cast<double>(entry.second) >= nearlyAll * rows;
  });
  if (usual == wins.end())
    return std::nullopt;
  // Most of their error comes from a few close calls, which a small set is likely to lack.
  Tally rare{.leastSpread = 2};
  for (size_t sample = 0; sample < byDecision.size(); ++sample)
    for (const auto &[decision, sums] : byDecision[sample])
      if (decision != usual->first)
        rare[sample] += sums;
  return rare;
}

std::vector<ErrorSum::Aspect> ErrorSum::aspects() const {
  std::vector<Aspect> all;
  all.reserve(byPart.size() + 2);
  for (const Tally &part : byPart)
    all.emplace_back(byPart.size() == 1 ? "" : cat("part ", all.size() + 1, " of ", byPart.size()),
                     part);
  all.emplace_back("each logit as a label", byLabel);
  if (std::optional<Tally> rare = rareRows())
    all.emplace_back("the rows of rare classes", *rare);
  return all;
}

ErrorSum::Aspect ErrorSum::worstAspect() const {
  return std::ranges::max(aspects(), {}, [](const Aspect &aspect) { return aspect.second.mean(); });
}

std::string ErrorSum::describeError() const {
  std::string aspect = describeWorst();
  return cat("the ", nameOf(criterion.metric), " error", aspect.empty() ? "" : " of ", aspect);
}

std::vector<std::pair<size_t, double>> ErrorSum::worstSamples(size_t most) const {
  std::vector<Tally::Sums> sums = worstAspect().second.samples;
  std::vector<std::pair<size_t, double>> worst;
  for (size_t index = 0; index < sums.size(); ++index)
    if (const Tally::Sums &sample = sums[index]; sample.error > 0)
      worst.emplace_back(index, sample.error / (sample.weight > 0 ? sample.weight : 1));
  std::ranges::sort(worst, {}, [&](const auto &entry) {
    return std::pair(-sums[entry.first].error, entry.first);
  });
  worst.resize(std::min(worst.size(), most));
  return worst;
}

double ErrorSum::upperBound() const {
  double bound = 0;
  for (const auto &[name, tally] : aspects())
    bound = std::max(bound, tally.upperBound());
  return bound;
}

std::vector<double> ErrorSum::steadyErrors() const {
  std::vector<double> errors(samples);
  for (const Tally &part : byPart) {
    double weight = part.total().weight / static_cast<double>(samples);
    for (size_t index = 0; index < std::min(samples, part.samples.size()); ++index) {
      const Tally::Sums &sample = part.samples[index];
      bool hasClasses = sample.uncertainty > 0 && std::isfinite(sample.error);
      double error =
          hasClasses ? 0.5 * sample.logitChange * sample.uncertainty / sample.weight : sample.error;
      errors[index] += error / (weight > 0 ? weight : 1);
    }
  }
  return errors;
}

Tally::Sums ErrorSum::totals() const {
  Tally::Sums all;
  for (const Tally &part : byPart)
    all += part.total();
  return all;
}

double ErrorSum::meanUncertainty() const {
  Tally::Sums all = totals();
  return criterion.metric == Metric::KL && all.weight > 0 ? all.uncertainty / all.weight : 1;
}
