//===- Judge.cpp - A model's error, over all of its outputs ---------------===//

#include "Judge.h"

#include "itc/Dialect/MIR/IR/MIROps.h"
#include "itc/Support/Error.h"

using namespace mlir;
using namespace itc;

/// The value that `settings` give an output: its own, or else the one for all.
static std::optional<std::string> settingFor(const std::vector<std::string> &settings,
                                             const TensorSpec &output,
                                             ArrayRef<TensorSpec> outputs) {
  std::optional<std::string> own, common;
  for (const std::string &setting : settings) {
    auto [name, value] = splitAssignment(setting);
    auto names = llvm::map_to_vector(outputs, [](const TensorSpec &spec) { return spec.name; });
    if (!name.empty() && !llvm::is_contained(names, name))
      fail("'", setting, "': expected one of the outputs ", bracketed(names), ", but found '", name,
           "'");
    if (name.empty() || name == output.name)
      (name.empty() ? common : own) = value;
  }
  return own ? own : common;
}

static Metric defaultMetric(const TensorSpec &output, std::optional<int64_t> probabilityAxis) {
  if (!isFloat(output.type))
    return Metric::Mismatch;
  bool logits = output.name == "logits" && !output.shape.empty() && output.shape.back() != 1;
  return probabilityAxis >= 0 || logits ? Metric::KL : Metric::Relative;
}

Judge::Judge(func::FuncOp function, const Request &request) {
  std::vector<TensorSpec> outputs = hir::getOutputs(function);
  for (auto [position, output] : llvm::enumerate(outputs)) {
    std::optional<std::string> metric = settingFor(request.metrics, output, outputs);
    std::optional<std::string> limit = settingFor(request.maxErrors, output, outputs);
    if (metric == "none" || limit == "none")
      continue;
    Criterion criterion{output.name};
    if (auto axis =
            function.getResultAttrOfType<IntegerAttr>(position, mir::probabilitiesAttrName)) {
      criterion.probabilityAxis = axis.getInt();
      if (axis.getInt() >= std::ssize(output.shape))
        fail("output '", output.name, "' has no axis ", axis.getInt(), " to hold probabilities");
    }
    criterion.metric =
        metric ? metricNamed(*metric) : defaultMetric(output, criterion.probabilityAxis);
    criterion.limit = defaultLimit(criterion.metric);
    if (limit && (StringRef(*limit).getAsDouble(criterion.limit) ||
                  !std::isnormal(criterion.limit) || criterion.limit < 0))
      fail("expected a positive limit on the error, but found '", *limit, "'");
    sums.emplace_back(criterion);
    positions.push_back(position);
  }
  if (sums.empty())
    fail("no output is judged, so the model has no error to hold");
}

void Judge::add(std::span<const Tensor> reference, std::span<const Tensor> candidate) {
  for (auto [sum, position] : llvm::zip(sums, positions))
    sum.add(reference[position], candidate[position]);
}

double Judge::inCommonUnits(const ErrorSum &sum, double error) const {
  return error / sum.criterion.toAdditive(sum.criterion.limit) * limit();
}

std::vector<double> Judge::steadyErrors() const {
  std::vector<double> totals;
  for (const ErrorSum &sum : sums) {
    std::vector<double> errors = sum.steadyErrors();
    totals.resize(errors.size());
    for (auto [total, error] : llvm::zip(totals, errors))
      total += inCommonUnits(sum, error);
  }
  return totals;
}

double Judge::upperBound() const {
  return std::ranges::max(llvm::map_to_vector(
      sums, [&](const ErrorSum &sum) { return inCommonUnits(sum, sum.upperBound()); }));
}

const ErrorSum &Judge::worst() const {
  return *std::ranges::max_element(
      sums, {}, [&](const ErrorSum &sum) { return inCommonUnits(sum, sum.mean()); });
}
