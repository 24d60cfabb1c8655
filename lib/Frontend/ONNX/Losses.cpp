//===- Losses.cpp - ONNX's classification losses --------------------------===//

#include "Common.h"

namespace itc::frontend::onnx {

static Expr negativeLogLikelihood(Node &node, Expr logProbabilities) {
  Expr labels = convert(node[1], ElementType::I64);
  Expr isIgnored = node.graph().scalar(0, ElementType::Bool);
  if (std::optional<int64_t> ignored = node.find<int64_t>("ignore_index"))
    isIgnored = equal(labels, Dim(*ignored));
  labels = where(isIgnored, 0, labels);

  Expr weights = node.optional(2) ? take(node[2], labels, 0) : node.graph().scalar(1);
  Expr picked = squeeze(takeAlongAxis(logProbabilities, unsqueeze(labels, {1}), 1), {1});
  Expr losses = where(isIgnored, 0, -picked * weights);
  auto total = [&](Expr values) {
    return reshape(sum(broadcastTo(values, labels.shape()), hir::axisRange(0, labels.rank())), {});
  };

  enum class Reduction : uint8_t { Mean, Sum, None };
  auto reduction = node.choice<Reduction>(
      "reduction", {{"mean", Reduction::Mean}, {"sum", Reduction::Sum}, {"none", Reduction::None}});
  if (reduction == Reduction::Mean)
    return total(losses) / total(where(isIgnored, 0, weights));
  return reduction == Reduction::Sum ? total(losses) : losses;
}

void addLossRules(Rules &rules) {
  rules.add("NegativeLogLikelihoodLoss", 12,
            [](Node &node) { return negativeLogLikelihood(node, node[0]); });
  rules.add("SoftmaxCrossEntropyLoss", 12, [](Node &node) {
    Expr logProbabilities = logSoftmax(node[0], 1);
    return std::vector{negativeLogLikelihood(node, logProbabilities), logProbabilities};
  });
}

} // namespace itc::frontend::onnx
