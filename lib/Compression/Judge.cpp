//===- Judge.cpp - A model's error, over all of its outputs ---------------===//

#include "itc/Compression/Judge.h"

#include "Padding.h"
#include "Parts.h"
#include "itc/Dialect/HIR/IR/Model.h"
#include "itc/Dialect/MIR/IR/MIROps.h"
#include "itc/Support/Error.h"

using namespace itc;
using namespace mlir;

/// The value that `settings` give an output: its own, or else the one for all.
static std::optional<std::string> settingFor(const std::vector<std::string> &settings,
                                             size_t position, ArrayRef<TensorSpec> outputs) {
  std::optional<std::string> own, common;
  for (const std::string &setting : settings) {
    auto [name, value] = splitAssignment(setting);
    if (name.empty())
      common = value;
    else if (inContext("'" + setting + "'", [&] { return positionOf(outputs, name, "outputs"); }) ==
             position)
      own = value;
  }
  return own ? own : common;
}

static Metric defaultMetric(const TensorSpec &output, std::optional<int64_t> probabilityAxis) {
  if (!isFloat(output.type))
    return Metric::Mismatch;
  bool logits = output.name == "logits" && !output.shape.empty() && output.shape.back() != 1;
  return probabilityAxis >= 0 || logits ? Metric::KL : Metric::Relative;
}

Judge::Judge(ModuleOp module, const Request &request) {
  func::FuncOp function = hir::getMainFunction(module);
  inputs = hir::getInputs(function);
  std::vector<TensorSpec> outputs = hir::getOutputs(function);
  Wiring wiring(inputs, outputs, request.state);
  for (auto [position, output] : llvm::enumerate(outputs)) {
    std::optional<std::string> metric = settingFor(request.metrics, position, outputs);
    std::optional<std::string> limit = settingFor(request.maxErrors, position, outputs);
    if (metric == "none" || limit == "none" || wiring.isState(position))
      continue;
    Criterion criterion{.output = output.name, .isStrict = !metric};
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
    returned.push_back(&function.front().getTerminator()->getOpOperand(position));
  }
  if (sums.empty())
    fail("no output is judged, so the model has no error to hold");
  padding = std::make_shared<Padding>(module);
}

/// Takes the elements of the positions that are not live out of every part.
static void ignorePadding(std::span<int32_t> parts, const std::vector<bool> &live) {
  size_t stretch = parts.size() / live.size();
  for (size_t position = 0; position < live.size(); ++position)
    if (!live[position])
      std::ranges::fill(parts.subspan(position * stretch, stretch), ignoredPart);
}

void Judge::add(const Stream &stream, const Recording &reference, const Runner &candidate,
                Witness witness) {
  auto expected = reference.begin();
  stream.play([&](const Sample &sample) {
    std::vector<Tensor> found = candidate(sample);
    std::vector<bool> live = padding->findLive(sample);
    hir::Bindings sizes(inputs, sample);
    for (auto [index, sum, output] : llvm::enumerate(sums, returned)) {
      const Tensor &before = (*expected)[output->getOperandNumber()];
      const Tensor &after = found[output->getOperandNumber()];
      const Shape &shape = hir::shapeOf(output->get());
      // Sizes that depend on the data show in the output.
      for (auto [dim, extent] : llvm::zip(shape, before.shape()))
        if (std::optional<std::string> name = dim.name())
          sizes.bind(*name, extent);
      std::optional<Tensor> numbers =
          sum.criterion.isStrict ? findParts(output->get(), sizes) : std::nullopt;
      if (!live.empty() && padding->covers(shape)) {
        numbers = numbers.value_or(Tensor(ElementType::I32, before.shape()));
        ignorePadding(numbers->values<int32_t>(), live);
      }
      Parts parts = numbers ? numbers->values<const int32_t>() : Parts();
      sum.add(before, after, parts);
      if (witness)
        witness(index, before, after, parts);
    }
    ++expected;
    return found;
  });
  for (ErrorSum &sum : sums)
    sum.finishSample();
}

void Judge::addReference(const Stream &stream, const Recording &reference) {
  add(stream, reference, [step = reference.begin()](const Sample &) mutable { return *step++; });
}

double Judge::inCommonUnits(const ErrorSum &sum, double error) const {
  return error * (limit() / sum.criterion.toAdditive(sum.criterion.limit));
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
