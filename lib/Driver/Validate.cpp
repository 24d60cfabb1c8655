//===- Validate.cpp - Comparing a model with another, or an artifact ------===//

#include "Validate.h"

#include "Labels.h"
#include "TensorComparison.h"
#include "itc/Compression/Judge.h"
#include "itc/Numerics/Comparison.h"
#include "itc/Runtime/Artifact.h"
#include "itc/Support/Error.h"
#include "itc/Support/Progress.h"

using namespace itc;

/// The worst samples that are named, and that layers are blamed on.
static constexpr size_t mostWorst = 5;

/// The position in `theirs` of each of `ours`: by name or, if no name is shared, by order.
static Extents correspond(std::span<const TensorSpec> ours, std::span<const TensorSpec> theirs,
                          const char *role) {
  bool sharesName = std::ranges::find_first_of(ours, theirs, {}, &TensorSpec::name,
                                               &TensorSpec::name) != ours.end();
  Extents positions;
  for (const TensorSpec &spec : ours)
    positions.push_back(sharesName || ours.size() != theirs.size()
                            ? static_cast<int64_t>(positionOf(theirs, spec.name, role))
                            : std::ssize(positions));
  return positions;
}

/// Fills in what the request leaves open from what an artifact was compiled to.
static void applyRecorded(const Json &report, Request &request) {
  std::vector<std::string> metrics, limits;
  for (const Json &output : report.at("error").at("outputs")) {
    auto name = output.at("output").get<std::string>();
    limits.push_back(name + "=" + output.at("limit").dump());
    if (!output.value("strict", true))
      metrics.push_back(name + "=" + output.at("metric").get<std::string>());
  }
  // A limit is for one metric, and does not carry over to another.
  if (!request.metrics.empty() || limits.empty())
    return;
  request.metrics = metrics;
  if (request.maxErrors.empty()) {
    request.maxErrors = limits;
    request.maxErrors.emplace_back("none");
  }
}

static Json describe(const ErrorSum &sum, const Comparison &figures, const DataSet &data) {
  const Criterion &criterion = sum.criterion;
  Json output{{"metric", nameOf(criterion.metric)},
              {"error", criterion.fromAdditive(sum.mean())},
              {"limit", criterion.limit},
              {"error_of", sum.describeWorst().empty() ? "the whole" : sum.describeWorst()},
              {"relative", figures.relative()},
              {"kl", figures.kl()},
              {"max_abs", figures.maxAbsolute},
              {"mean_abs", figures.meanAbsolute()},
              {"max_rel", figures.maxRelative},
              {"cosine", figures.cosine()},
              {"agreement", figures.agreement()},
              {"worst_samples", Json::array()}};
  for (auto [index, error] : sum.worstSamples(mostWorst))
    output["worst_samples"].push_back({{"sample", index},
                                       {"file", data.entries[index].source},
                                       {"error", criterion.fromAdditive(error)}});
  for (auto [key, counts] : {std::pair("lost", &figures.lost), {"gained", &figures.gained}}) {
    output[key] = Json::object();
    for (auto [decision, count] : *counts)
      output[key][std::to_string(decision)] = count;
  }
  return output;
}

static void checkGates(const ErrorSum &sum, const Comparison &figures, const Gates &gates,
                       bool gatesError, Json &failures) {
  const Criterion &criterion = sum.criterion;
  auto report = [&](const auto &...parts) {
    failures.push_back(cat("'", criterion.output, "': ", parts...));
  };
  auto atMost = [&](const std::string &name, double value, std::optional<double> limit) {
    if (limit && !(value <= *limit))
      report(name, " is ", value, ", over the limit of ", *limit);
  };
  auto atLeast = [&](const char *name, double value, std::optional<double> limit) {
    if (limit && !(value >= *limit))
      report(name, " is ", value, ", under the limit of ", *limit);
  };
  if (figures.broken > 0)
    report(figures.broken, " elements are NaN or infinite where the reference is finite");
  if (figures.misshapen > 0 && criterion.metric != Metric::Mismatch)
    report("its shape differs from the reference's in ", figures.misshapen, " calls");
  if (gatesError)
    atMost(sum.describeError(), criterion.fromAdditive(sum.mean()), criterion.limit);
  atMost("max_abs", figures.maxAbsolute, gates.maxAbsolute);
  atMost("max_rel", figures.maxRelative, gates.maxRelative);
  atLeast("cosine", figures.cosine(), gates.minCosine);
  atLeast("agreement", figures.agreement(), gates.minAgreement);
}

static void addAccuracy(Json &report, const Comparison &figures, std::optional<double> mostDrop) {
  auto [reference, other, low, high] = figures.accuracies();
  report["accuracy"] = {{"reference", reference},
                        {"other", other},
                        {"difference", other - reference},
                        {"interval", {low, high}}};
  if (mostDrop && !(reference - other <= *mostDrop + 1e-12))
    report["failures"].push_back(
        cat("the accuracy drops by ", reference - other, ", over the limit of ", *mostDrop));
}

/// Calls another engine as if it were the model.
static Runner runnerOf(const Validation &validation, const EntryPoint &entry) {
  return [&](const Sample &sample) {
    NamedTensors feed;
    for (auto [input, tensor] : llvm::zip(entry.inputs, sample))
      feed.emplace_back(input.name, tensor);
    std::vector<Tensor> outputs = validation.reference(feed);
    if (outputs.size() != entry.outputs.size())
      fail("expected ", entry.outputs.size(), " outputs from the reference, but found ",
           outputs.size());
    for (auto [output, spec] : llvm::zip(outputs, entry.outputs)) {
      if (output.shape().size() != spec.shape.size())
        fail("expected the reference's '", spec.name, "' to be ", bracketed(spec.shape),
             ", but found ", bracketed(output.shape()));
      output = output.cast(spec.type);
    }
    return outputs;
  };
}

/// Ranks the layers by what each does to the worst output, on its worst samples.
static void addLayers(Json &report, TensorComparison &tensors, const DataSet &data,
                      const Judge &blank, const Judge &verdict) {
  DataSet worst;
  for (auto [index, error] : verdict.worst().worstSamples(mostWorst))
    worst.entries.push_back(data.entries[index]);
  tensors.blameLayers(worst.size() > 0 ? worst : data.spread(1), blank,
                      &verdict.worst() - verdict.outputs().data());
  report["layers"] = tensors.rankLayers();
  report["fused_tensors"] = tensors.fusedTensors();
  if (!tensors.warning.empty())
    report["warnings"].push_back(tensors.warning);
}

Json itc::validateEntry(const Path &model, const Path &other, const Validation &validation,
                        Request request, const Specialization &specialization,
                        const ReportFolder *folder) {
  const Gates &gates = validation.gates;
  request.check();
  if (gates.maxAccuracyDrop && validation.labels.empty())
    fail("a limit on the drop in accuracy needs labels");
  bool gatesError = !request.maxErrors.empty() || gates == Gates();
  Labels labels(validation.labels);

  std::unique_ptr<Executable> candidate;
  if (isModelFile(other)) {
    candidate = ImportedModel(other, specialization).load(request.threads);
  } else {
    Artifact artifact = Artifact::open(other);
    applyRecorded(Json::parse(artifact.report()), request);
    candidate = artifact.load(request.threads);
  }
  ImportedModel imported(model, specialization);
  std::unique_ptr<Executable> reference = imported.load(request.threads);
  const EntryPoint &ours = reference->program().entryPoints.front();
  const EntryPoint &theirs = candidate->program().entryPoints.front();
  auto [inputOrder, outputOrder] = inContext(other.string(), [&] {
    return std::pair(correspond(theirs.inputs, ours.inputs, "inputs"),
                     correspond(ours.outputs, theirs.outputs, "outputs"));
  });

  const Judge blank(*imported.module, request);
  Judge judge = blank;
  DataSet data = imported.samples(validation.data, *reference, request.state);
  std::vector<Comparison> figures;
  for (const ErrorSum &sum : judge.outputs())
    figures.emplace_back(sum.criterion.probabilityAxis);

  Context referenceContext(*reference), candidateContext(*candidate);
  Runner runReference =
      validation.reference ? runnerOf(validation, ours) : std::ref(referenceContext);
  Runner runCandidate = [&](const Sample &sample) {
    return inContext(other.string(), [&] {
      return permuted(candidateContext(permuted(sample, inputOrder)), outputOrder);
    });
  };
  auto witness = [&](size_t index, const Tensor &before, const Tensor &after, Parts parts) {
    figures[index].add(before, after, parts,
                       labels.take(index == 0 ? figures[0].countDecisions(before) : 0));
  };
  {
    Progress progress("validating", data.size());
    data.forEach([&](int64_t, const Stream &stream) {
      judge.add(stream, stream.record(runReference), runCandidate, witness);
      progress.advance();
    });
  }
  labels.checkAllTaken();

  Json report{{"passed", true},
              {"failures", Json::array()},
              {"samples", data.size()},
              {"data", validation.data.empty() ? "generated" : validation.data},
              {"target", candidate->image().target}};
  for (auto [sum, comparison] : llvm::zip(judge.outputs(), figures)) {
    report["outputs"][sum.criterion.output] = describe(sum, comparison, data);
    checkGates(sum, comparison, gates, gatesError, report["failures"]);
  }
  if (!validation.labels.empty())
    addAccuracy(report, figures.front(), gates.maxAccuracyDrop);
  report["passed"] = report["failures"].empty();
  if (folder) {
    TensorComparison tensors(model, other, specialization, inputOrder, validation.tensorMetrics,
                             request.threads);
    DataSet some = validation.tensorSamples > 0 ? data.spread(validation.tensorSamples) : data;
    tensors.add(some, runCandidate);
    report["tensor_samples"] = some.size();
    addLayers(report, tensors, data, blank, judge);
    tensors.write(*folder);
  }
  return report;
}
