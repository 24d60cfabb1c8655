//===- Comparison.cpp - Every figure that compares two models' outputs ----===//

#include "itc/Numerics/Comparison.h"

#include "itc/Numerics/Basics.h"

using namespace itc;

Comparison::Comparison(std::optional<int64_t> probabilityAxis)
    : squares({}), divergence({.metric = Metric::KL, .probabilityAxis = probabilityAxis}) {}

static ClassRows decisionsOf(const Tensor &output, std::optional<int64_t> probabilityAxis) {
  return {output.shape(), isFloat(output.type()) ? probabilityAxis : -1};
}

int64_t Comparison::countDecisions(const Tensor &output) const {
  return decisionsOf(output, divergence.criterion.probabilityAxis).count;
}

void Comparison::addDecisions(const Tensor &reference, const Tensor &candidate, Parts parts,
                              std::span<const int64_t> labels) {
  std::optional<int64_t> probabilityAxis = divergence.criterion.probabilityAxis;
  ClassRows rows = decisionsOf(reference, probabilityAxis);
  auto decide = [&](const Tensor &output, int64_t first) -> int64_t {
    if (!isFloat(output.type()))
      return output.at<int64_t>(first);
    if (rows.classes == 1)
      return output.at<double>(first) > (probabilityAxis ? 0.5 : 0) ? 1 : 0;
    int64_t best = 0;
    for (int64_t next = 1; next < rows.classes; ++next)
      if (output.at<double>(first + next * rows.stride) >
          output.at<double>(first + best * rows.stride))
        best = next;
    return best;
  };
  for (int64_t row = 0; row < rows.count; ++row) {
    int64_t first = rows.start(row);
    if (!parts.empty() && parts[first] == ignoredPart)
      continue;
    int64_t before = decide(reference, first), after = decide(candidate, first);
    ++decisions;
    if (before != after) {
      ++changed;
      ++lost[before];
      ++gained[after];
    }
    if (labels.empty() || labels[row] < 0)
      continue;
    ++labelled;
    if (before == labels[row])
      ++(after == before ? bothRight : onlyReferenceRight);
    else if (after == labels[row])
      ++onlyCandidateRight;
  }
}

void Comparison::add(const Tensor &reference, const Tensor &candidate, Parts parts,
                     std::span<const int64_t> labels) {
  squares.add(reference, candidate, parts);
  divergence.add(reference, candidate, parts);
  if (reference.shape() != candidate.shape()) {
    ++misshapen;
    maxAbsolute = maxRelative = INFINITY;
    decisions += static_cast<double>(countDecisions(reference));
    changed += static_cast<double>(countDecisions(reference));
    return;
  }
  addDecisions(reference, candidate, parts, labels);
  Tensor expected = reference.cast(ElementType::F64), found = candidate.cast(ElementType::F64);
  for (int64_t index = 0; index < expected.size(); ++index) {
    double before = expected.values<double>()[index], after = found.values<double>()[index];
    if (!std::isfinite(before) || (!parts.empty() && parts[index] == ignoredPart))
      continue;
    broken += std::isfinite(after) ? 0 : 1;
    double difference = std::isfinite(after) ? std::abs(after - before) : INFINITY;
    ++elements;
    absoluteSum += difference;
    maxAbsolute = std::max(maxAbsolute, difference);
    maxRelative = std::max(maxRelative, difference / (std::abs(before) + 1e-8));
    products += before * after;
    referenceSquares += square(before);
    candidateSquares += square(after);
  }
}

double Comparison::cosine() const {
  if (referenceSquares == 0 || candidateSquares == 0)
    return referenceSquares == candidateSquares ? 1 : 0;
  return products / std::sqrt(referenceSquares * candidateSquares);
}

Comparison::Accuracies Comparison::accuracies() const {
  // Half a case in each of the four cells keeps the interval open when no decision differs.
  double count = labelled + 2, better = onlyCandidateRight + 0.5, worse = onlyReferenceRight + 0.5;
  double middle = (better - worse) / count;
  double reach = 1.96 * std::sqrt(better + worse - square(better - worse) / count) / count;
  return {(bothRight + onlyReferenceRight) / labelled, (bothRight + onlyCandidateRight) / labelled,
          middle - reach, middle + reach};
}
