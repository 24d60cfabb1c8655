//===- Metrics.cpp - How far one output is from another -------------------===//

#include "itc/Numerics/Metrics.h"

#include "itc/Support/Error.h"

#include <Eigen/Core>
#include <numeric>

using namespace itc;
using Eigen::ArrayXd;

const char *itc::nameOf(Metric metric) {
  return metric == Metric::KL ? "kl" : metric == Metric::Relative ? "relative" : "mismatch";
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

static ArrayXd logSoftmax(const ArrayXd &logits) {
  // A class that is masked out has no probability, but still a finite logarithm.
  ArrayXd shifted = (logits - logits.maxCoeff()).max(-1e4);
  return shifted - std::log(shifted.exp().sum());
}

/// The logits of one row of an output, whose classes are `stride` apart.
static ArrayXd logitsOf(const Tensor &output, int64_t first, int64_t classes, int64_t stride,
                        bool areProbabilities) {
  ArrayXd row(classes);
  for (int64_t index = 0; index < classes; ++index)
    row[index] = output.at<double>(first + index * stride);
  if (classes == 1)
    row = Eigen::Array2d(areProbabilities ? 1 - row[0] : 0, row[0]);
  // Floats cannot tell probabilities this small, or this close to 1, apart.
  return areProbabilities ? ArrayXd((row < 1e-12).select(1e-12, row).log()) : row;
}

void ErrorSum::addClasses(const Tensor &reference, const Tensor &candidate, Sample &sample) const {
  int64_t axis = criterion.probabilityAxis.value_or(reference.rank() - 1);
  int64_t classes = axis < 0 ? 1 : reference.shape()[axis];
  int64_t stride = axis < 0 ? 1 : denseStrides(reference.shape())[axis];
  for (int64_t row = 0; row * classes < reference.size(); ++row) {
    int64_t first = row / stride * classes * stride + row % stride;
    ArrayXd before =
        logitsOf(reference, first, classes, stride, criterion.probabilityAxis.has_value());
    ArrayXd after =
        logitsOf(candidate, first, classes, stride, criterion.probabilityAxis.has_value());
    auto isUsable = [](const ArrayXd &logits) {
      return !logits.isNaN().any() && std::isfinite(logits.maxCoeff());
    };
    if (!isUsable(before))
      continue;
    ++sample.weight;
    if (!isUsable(after)) {
      sample.error = INFINITY;
      continue;
    }
    before = logSoftmax(before);
    ArrayXd change = logSoftmax(after) - before;
    sample.error += std::max(-(before.exp() * change).sum(), 0.0);

    // For a small change, KL is half its variance under the reference. Here that variance
    // is taken under a softer distribution, and as if every row were equally uncertain.
    ArrayXd soft = logSoftmax(before / 2).exp();
    double variance = (soft * (change - (soft * change).sum()).square()).sum();
    sample.logitChange += variance / std::max(1 - soft.square().sum(), 1e-9);
    sample.uncertainty += std::max(1 - (2 * before).exp().sum(), 1e-6);
  }
}

void ErrorSum::add(const Tensor &reference, const Tensor &candidate) {
  Sample &sample = samples.emplace_back();
  if (reference.shape() != candidate.shape()) {
    sample.weight = static_cast<double>(std::max(reference.size(), candidate.size()));
    sample.error = criterion.metric == Metric::Mismatch ? sample.weight : INFINITY;
    return;
  }
  if (criterion.metric == Metric::KL) {
    addClasses(reference, candidate, sample);
    return;
  }
  for (int64_t index = 0; index < reference.size(); ++index) {
    auto before = reference.at<double>(index), after = candidate.at<double>(index);
    if (!std::isfinite(before))
      continue;
    if (criterion.metric == Metric::Mismatch) {
      sample.error += before == after ? 0 : 1;
      ++sample.weight;
    } else {
      sample.error += std::isfinite(after) ? (after - before) * (after - before) : INFINITY;
      sample.weight += before * before;
    }
  }
}

template <typename Samples, typename Term>
static double total(const Samples &samples, Term term) {
  return std::accumulate(samples.begin(), samples.end(), 0.0, [&](double sum, const auto &sample) {
    return sum + std::invoke(term, sample);
  });
}

double ErrorSum::mean() const {
  double weight = total(samples, &Sample::weight);
  return total(samples, &Sample::error) / (weight > 0 ? weight : 1);
}

double ErrorSum::upperBound() const {
  double ratio = mean(), weight = total(samples, &Sample::weight);
  auto count = static_cast<double>(samples.size());
  if (!std::isfinite(ratio) || weight == 0)
    return ratio;
  // One sample shows no spread, so assume a large one.
  if (count < 2)
    return 3 * ratio;
  double residuals = total(samples, [&](const Sample &sample) {
    return std::pow(sample.error - ratio * sample.weight, 2);
  });
  double standardError = std::sqrt(residuals * count / (count - 1)) / weight;
  // Close to Student's t at 95%, for any number of samples.
  double quantile = 1.645 + 1.5 / (count - 1) + 3 / std::pow(count - 1, 2);
  return ratio + quantile * standardError;
}

std::vector<double> ErrorSum::steadyErrors() const {
  double weight = total(samples, &Sample::weight) / static_cast<double>(samples.size());
  std::vector<double> errors;
  for (const Sample &sample : samples) {
    bool hasClasses = sample.uncertainty > 0 && std::isfinite(sample.error);
    double error =
        hasClasses ? 0.5 * sample.logitChange * sample.uncertainty / sample.weight : sample.error;
    errors.push_back(error / (weight > 0 ? weight : 1));
  }
  return errors;
}

double ErrorSum::meanUncertainty() const {
  double rows = total(samples, &Sample::weight);
  return criterion.metric == Metric::KL && rows > 0 ? total(samples, &Sample::uncertainty) / rows
                                                    : 1;
}
