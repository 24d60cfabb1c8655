//===- TensorComparison.cpp - Two models, tensor by tensor ----------------===//
//
// An artifact's kernels fuse most tensors away. So its layers are put back into the model
// that it was compiled from, which then runs the same arithmetic and shows its tensors.
//
//===----------------------------------------------------------------------===//

#include "TensorComparison.h"

#include "Explorer.h"
#include "itc/Codegen/Storage.h"
#include "itc/Support/Progress.h"

using namespace itc;
using namespace mlir;

TensorComparison::TensorComparison(const Path &model, const Path &other,
                                   const Specialization &specialization, Extents inputOrder,
                                   TensorMetrics metrics, int threads)
    : model(model), other(other), entry(specialization.entry), inputOrder(std::move(inputOrder)),
      metrics(std::move(metrics)), pool(threads), reference(model, specialization) {
  if (isModelFile(other)) {
    candidate.emplace(other, specialization);
    compareWeights(candidate->weightsLike(reference));
  } else {
    restoreArtifact(specialization);
  }
  reference.load(threads);
  if (candidate)
    candidate->load(threads);
}

void TensorComparison::restoreArtifact(const Specialization &specialization) {
  StoredLayers stored = codegen::readStorage(Artifact::open(other), pool);
  if (!reference.matches(stored)) {
    warning = cat(other.string(), " has other layers than ", model.string(),
                  ", so only inputs and outputs are compared; give the model and the flags that it "
                  "was compiled from");
    return;
  }
  compareWeights(stored);
  twins = reference.addTwins(stored);
  candidate.emplace(model, specialization);
  inPlace = candidate->showLayers();
  candidate->become(stored);
  std::ranges::iota(inputOrder, 0);
}

void TensorComparison::compareWeights(const StoredLayers &stored) {
  SmallVector<mir::LayerOpInterface> layers = mir::layersOf(*reference.module);
  // Each thread gets one weight at a time, since all of them in floats would be a second model.
  std::vector<Pair> pairs;
  for (mir::LayerOpInterface layer : layers) {
    auto found = stored.find(layer.getLayerName().str());
    auto [sums, isNew] = constants.try_emplace(reference.weightNameOf(layer));
    if (found != stored.end() && isNew)
      pairs.push_back({&sums->second, layer.lookupWeight().getTensor(),
                       found->second.effectiveWeight(isa<mir::EmbeddingOp>(layer))});
    if (std::ssize(pairs) == pool.size())
      compare(std::exchange(pairs, {}));
  }
  compare(std::move(pairs));
}

void TensorComparison::compare(std::vector<Pair> pairs) {
  std::erase_if(pairs, [](const Pair &pair) {
    return pair.reference.size() == 0 || pair.reference.shape() != pair.candidate.shape();
  });
  pool.forEach(std::ssize(pairs), [&](int64_t index) {
    auto &[sums, before, after] = pairs[index];
    sums->figures.resize(distanceNames.size() + metrics.size());
    std::ranges::transform(measureDistances(before, after), sums->figures, sums->figures.begin(),
                           std::plus());

    ++sums->count;
  });
  for (auto &[sums, before, after] : pairs)
    for (auto [index, metric] : llvm::enumerate(metrics))
      sums->figures[distanceNames.size() + index] += metric.second(before, after);
}

void TensorComparison::addNoise(const std::vector<Pair> &pairs) {
  pool.forEach(std::ssize(pairs), [&](int64_t index) {
    const auto &[sums, before, after] = pairs[index];
    if (before.shape() != after.shape())
      return;
    auto [noise, signal] = noiseAndSignal(before, after);
    sums->noise += noise;
    sums->signal += signal;
  });
}

void TensorComparison::addStep(const Sample &sample, const std::vector<Tensor> &given,
                               const std::vector<Tensor> &before,
                               const std::vector<Tensor> &after) {
  const EntryPoint &signature = reference.signature();
  std::vector<Pair> named, layers;
  for (auto [index, input] : llvm::enumerate(signature.inputs))
    named.push_back({&inputs[input.name], sample[index], given[index]});
  for (size_t index = 0; index < reference.outputCount; ++index)
    named.push_back(
        {&outputs[signature.outputs[index].name], before[index], given[sample.size() + index]});
  for (const auto &[name, position] : reference.positions)
    if (candidate && candidate->positions.contains(name) && !outputs.contains(name))
      named.push_back({&intermediates[name], before[position], after[candidate->positions[name]]});
  for (const auto &[name, position] : twins) {
    layers.push_back({&ownNoise[name], before[position], before[position + 1]});
    layers.push_back({&totalNoise[name], before[position], after[inPlace.at(name)]});
  }
  compare(std::move(named));
  addNoise(layers);
}

void TensorComparison::add(const DataSet &data, const Runner &runOther) {
  Progress progress("comparing tensors", data.size());
  data.forEach([&](int64_t, const Stream &stream) {
    Recording calls;
    stream.play([&](const Sample &sample) {
      std::vector<Tensor> results = runOther(sample);
      llvm::append_range(calls.emplace_back(sample), results);
      return results;
    });
    addStream(stream, calls);
    progress.advance();
  });
}

void TensorComparison::addStream(const Stream &stream, const Recording &calls) {
  auto call = calls.begin();
  stream.play([&](const Sample &sample) {
    std::vector<Tensor> before = reference(sample), after;
    // With state, the other model has inputs of its own.
    Sample theirs(call->begin(), call->begin() + std::ssize(sample));
    if (candidate)
      after = (*candidate)(permuted(theirs, inputOrder));
    addStep(sample, *call++, before, after);
    return before;
  });
}

void TensorComparison::blameLayers(const DataSet &data, const Judge &blank, size_t output) {
  std::vector<Judge> judges(twins.size(), blank);
  Runner outputsOnly = [&](const Sample &sample) {
    std::vector<Tensor> results = reference(sample);
    results.resize(reference.outputCount);
    return results;
  };
  Progress progress("blaming layers", data.size());
  data.forEach([&](int64_t, const Stream &stream) {
    reference.chooseTwin(0);
    Recording expected = stream.record(outputsOnly);
    for (auto [judge, twin] : llvm::zip(judges, twins)) {
      reference.chooseTwin(twin.second);
      judge.add(stream, expected, outputsOnly);
    }
    progress.advance();
  });
  for (auto [judge, twin] : llvm::zip(judges, twins)) {
    const ErrorSum &sum = judge.outputs()[output];
    ownErrors[twin.first] = sum.criterion.fromAdditive(sum.mean());
  }
}

Json TensorComparison::rankLayers() const {
  std::vector<std::pair<std::string, double>> ranked(ownErrors.begin(), ownErrors.end());
  std::ranges::sort(ranked, {}, [](const auto &layer) {
    return std::pair(std::isnan(layer.second) ? -HUGE_VAL : -layer.second, layer.first);
  });
  Json layers = Json::array();
  for (const auto &[name, error] : ranked) {
    double own = ownNoise.at(name).relative(), total = totalNoise.at(name).relative();
    layers.push_back({{"name", name},
                      {"own_error", error},
                      {"own_relative", own},
                      {"inherited_relative", std::sqrt(std::max(total * total - own * own, 0.0))},
                      {"total_relative", total}});
  }
  return layers;
}

std::vector<std::string> TensorComparison::fusedTensors() const {
  std::vector<std::string> fused = reference.names.tensors;
  std::erase_if(fused, [&](const std::string &name) {
    return intermediates.contains(name) || outputs.contains(name);
  });
  return fused;
}

Json TensorComparison::describe(const Group &group) const {
  std::vector<std::string> keys(distanceNames.begin(), distanceNames.end());
  llvm::append_range(keys, llvm::make_first_range(metrics));
  Json described = Json::object();
  for (const auto &[name, sums] : group)
    for (auto [key, sum] : llvm::zip(keys, sums.figures))
      described[name][key] = sum / sums.count;
  return described;
}

void TensorComparison::write(const ReportFolder &folder) const {
  std::string stem = other.stem().string(), file = stem + "_comparison_result.json";
  // The sections of a model's other entry points stay.
  Json result = entry.empty() ? Json() : folder.read(file);
  if (!result.is_object())
    result = Json::object();
  auto bytes = static_cast<int64_t>(std::filesystem::file_size(model));
  int64_t saved = bytes - static_cast<int64_t>(std::filesystem::file_size(other));
  result["reduced_size_bytes"] = saved;
  result["reduced_size_percentage"] = 100 * static_cast<double>(saved) / static_cast<double>(bytes);
  const Json section{{"input_tensors", describe(inputs)},
                     {"output_tensors", describe(outputs)},
                     {"constant_tensors", describe(constants)},
                     {"intermediate_tensors", describe(intermediates)}};
  result[entry.empty() ? "main" : entry] = section;
  folder.write(file, result);

  Json overlays = Json::object();
  for (const Json &group : section)
    for (const auto &[tensor, figures] : group.items())
      for (const auto &[metric, value] : figures.items())
        overlays[metric][tensor] = value;
  for (const Json &layer : rankLayers())
    overlays["own_error"][explorer::idOfLayer(layer.at("name"))] = layer.at("own_error");
  if (!entry.empty())
    stem += "_" + Path(entry).filename().string();
  folder.write(stem + "_graph.json", reference.graph);
  for (const auto &[metric, values] : overlays.items())
    folder.write(
        cat(stem, "_comparison_result_me_input_", Path(metric).filename().string(), ".json"),
        explorer::describeOverlay(metric, values,
                                  metric == "snr" || metric == "cosine_similarity"));
}
