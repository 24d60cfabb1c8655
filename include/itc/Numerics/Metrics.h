//===- Metrics.h - How far one output is from another ---------------------===//

#pragma once

#include "itc/Support/Tensor.h"

#include <map>
#include <optional>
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
  /// Whether what an average could hide is judged too: each part of the output, the rows of
  /// rare classes, and logits one by one. The worst of these is the output's error.
  bool isStrict = false;
};

/// For each element of an output, the number of its part, or `ignoredPart`. If this is
/// empty, all are in part 0.
using Parts = std::span<const int32_t>;
inline constexpr int32_t ignoredPart = -1;

/// An output as rows of classes.
struct ClassRows {
  ClassRows(const Extents &shape, std::optional<int64_t> probabilityAxis);

  /// The position of a row's first element.
  int64_t start(int64_t row) const { return row / stride * classes * stride + row % stride; }

  int64_t count, classes, stride;
};

/// An error that is one sum over another, both of which grow with each sample.
class Tally {
public:
  struct Sums {
    Sums &operator+=(const Sums &other);

    double error = 0, weight = 0;
    /// Over rows of classes.
    double logitChange = 0, uncertainty = 0;
  };

  /// Samples that have not been added to count as empty.
  Sums &operator[](size_t sample);
  Sums total() const;
  double mean() const;
  /// What the mean over unseen samples stays under, 19 times in 20.
  double upperBound() const;

  std::vector<Sums> samples;
  /// The least that the samples' errors are taken to deviate by, against their mean.
  double leastSpread = 0;
};

/// The error of one output over many samples. Results are additive errors.
class ErrorSum {
public:
  explicit ErrorSum(Criterion criterion) : criterion(std::move(criterion)) {}

  /// Elements that are not finite in the reference do not count. Any other that is not
  /// finite in the candidate makes the error infinite.
  void add(const Tensor &reference, const Tensor &candidate, Parts parts = {});
  /// Ends a sample. Only samples are taken to be independent of each other.
  void finishSample() { ++samples; }

  double mean() const { return worstAspect().second.mean(); }
  double upperBound() const;
  /// What of the output `mean` is the error of, or nothing if it is the whole.
  std::string describeWorst() const { return worstAspect().first; }
  /// The same in a phrase, such as "the kl error of the rows of rare classes".
  std::string describeError() const;
  /// The samples that add most to `mean`, each with its own error.
  std::vector<std::pair<size_t, double>> worstSamples(size_t most) const;

  /// An estimate of each sample's error, for small errors, in the units of `mean`. True KL
  /// hangs on the one or two likeliest classes, so this weighs a row's logits more evenly.
  std::vector<double> steadyErrors() const;
  /// How far the reference's classes are from being decided, on average, from 0 to 1. Other
  /// metrics than KL give 1.
  double meanUncertainty() const;
  /// The sums over all parts and samples.
  Tally::Sums totals() const;

  const Criterion criterion;

private:
  using Aspect = std::pair<std::string, Tally>;

  Tally::Sums &sumsOf(int32_t part);
  void addClasses(const Tensor &reference, const Tensor &candidate, Parts parts);
  void addElements(const Tensor &reference, const Tensor &candidate, Parts parts);
  std::optional<Tally> rareRows() const;
  std::vector<Aspect> aspects() const;
  Aspect worstAspect() const;

  size_t samples = 0;
  std::vector<Tally> byPart{1};
  /// Each logit as two classes.
  Tally byLabel;
  /// For each sample, its rows by the class that both models pick, or under -1 if they differ.
  std::vector<std::map<int64_t, Tally::Sums>> byDecision;
  /// The rows in which the reference picks each class.
  std::map<int64_t, int64_t> wins;
};

} // namespace itc
