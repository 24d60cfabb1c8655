//===- Comparison.h - Every figure that compares two models' outputs ------===//

#pragma once

#include "itc/Numerics/Metrics.h"

#include <cmath>

namespace itc {

/// Running figures for one output. Elements that are not finite in the reference do not count.
class Comparison {
public:
  explicit Comparison(std::optional<int64_t> probabilityAxis);

  /// The number of decisions in an output: one for each row of classes, or each integer.
  int64_t countDecisions(const Tensor &output) const;
  /// `labels` is empty, or has the right class for each decision. A negative one is unknown.
  void add(const Tensor &reference, const Tensor &candidate, Parts parts = {},
           std::span<const int64_t> labels = {});

  double relative() const { return std::sqrt(squares.mean()); }
  double kl() const { return divergence.mean(); }
  double meanAbsolute() const { return absoluteSum / std::max(elements, 1.0); }
  double cosine() const;
  /// The share of decisions that are the same: top classes, signs of a lone logit, or integers.
  double agreement() const { return 1 - changed / std::max(decisions, 1.0); }

  struct Accuracies {
    double reference, candidate;
    /// A 95% confidence interval for the candidate's less the reference's.
    double low, high;
  };
  Accuracies accuracies() const;

  double maxAbsolute = 0, maxRelative = 0;
  /// Elements that are finite only in the reference, and calls whose shapes differ.
  int64_t broken = 0, misshapen = 0;
  /// For each class, the decisions that only the reference makes, and only the candidate.
  std::map<int64_t, int64_t> lost, gained;

private:
  void addDecisions(const Tensor &reference, const Tensor &candidate, Parts parts,
                    std::span<const int64_t> labels);

  ErrorSum squares, divergence;
  double elements = 0, absoluteSum = 0, products = 0, referenceSquares = 0, candidateSquares = 0;
  double decisions = 0, changed = 0;
  double labelled = 0, bothRight = 0, onlyReferenceRight = 0, onlyCandidateRight = 0;
};

} // namespace itc
