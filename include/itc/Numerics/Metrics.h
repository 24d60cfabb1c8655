//===- Metrics.h - How far one output is from another ---------------------===//

#pragma once

#include "itc/Support/Tensor.h"

#include <string>

namespace itc {

enum class Metric : uint8_t { KL, Relative, Mismatch };

const char *nameOf(Metric metric);
/// Throws for an unknown name.
Metric metricNamed(std::string_view name);
double defaultLimit(Metric metric);

/// How one output is judged.
struct Criterion {
  /// An error in the form that adds over independent sources, and back.
  double toAdditive(double error) const {
    return metric == Metric::Relative ? error * error : error;
  }
  double fromAdditive(double error) const;

  std::string output;
  Metric metric = Metric::Relative;
  double limit = 0;
  /// For KL, the axis along which the output is probabilities, or -1 if each element
  /// is one of two. Without it the output is logits over its last axis.
  std::optional<int64_t> probabilityAxis;
};

/// The error of one output over many samples. Results are additive errors.
class ErrorSum {
public:
  explicit ErrorSum(Criterion criterion) : criterion(std::move(criterion)) {}

  /// Elements that are not finite in the reference do not count. Any other that is not
  /// finite in the candidate makes the error infinite.
  void add(const Tensor &reference, const Tensor &candidate);

  double mean() const;
  /// What the mean over unseen samples stays under, 19 times in 20.
  double upperBound() const;
  /// An estimate of each sample's error, for small errors, in the units of `mean`. True KL
  /// hangs on the one or two likeliest classes, so this weighs a row's logits more evenly.
  std::vector<double> steadyErrors() const;
  /// How far the reference's classes are from being decided, on average, from 0 to 1. Other
  /// metrics than KL give 1.
  double meanUncertainty() const;

  const Criterion criterion;

private:
  struct Sample {
    double error = 0, weight = 0;
    /// Sums over rows of classes.
    double logitChange = 0, uncertainty = 0;
  };
  void addClasses(const Tensor &reference, const Tensor &candidate, Sample &sample) const;

  std::vector<Sample> samples;
};

} // namespace itc
