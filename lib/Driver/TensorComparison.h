//===- TensorComparison.h - Two models, tensor by tensor ------------------===//

#pragma once

#include "ReportFolder.h"
#include "Traced.h"
#include "itc/Compression/Judge.h"
#include "itc/Driver/Driver.h"
#include "itc/Numerics/TensorDistance.h"
#include "itc/Support/DataSet.h"

namespace itc {

/// Compares all that a model shares with another, or with its artifact. Only sums are kept.
class TensorComparison {
public:
  /// `inputOrder` gives the position in `model` of each input of `other`.
  TensorComparison(const Path &model, const Path &other, const Specialization &specialization,
                   Extents inputOrder, TensorMetrics metrics, int threads);

  /// Runs both through the samples. `runOther` is `other` itself, in the terms of `model`.
  void add(const DataSet &data, const Runner &runOther);

  /// Measures what each layer alone does to one of the outputs of `blank`, a judge that has seen
  /// none yet. No stream may be added afterwards.
  void blameLayers(const DataSet &data, const Judge &blank, size_t output);

  /// The layers, from the largest error of their own down.
  Json rankLayers() const;
  /// The tensors that have names in the source, and no value to compare.
  std::vector<std::string> fusedTensors() const;
  /// Writes the results and the files for Model Explorer.
  void write(const ReportFolder &folder) const;

  /// Why no inner tensor is compared, if none is.
  std::string warning;

private:
  struct Sums {
    double relative() const { return std::sqrt(noise / signal); }

    std::vector<double> figures;
    double count = 0, noise = 0, signal = 0;
  };
  struct Pair {
    Sums *sums;
    Tensor reference, candidate;
  };
  using Group = std::map<std::string, Sums>;

  void restoreArtifact(const Specialization &specialization);
  void compareWeights(const StoredLayers &stored);
  void compare(std::vector<Pair> pairs);
  void addNoise(const std::vector<Pair> &pairs);
  /// Each of `calls` is the inputs that `other` itself got at a step, and then its outputs.
  void addStream(const Stream &stream, const Recording &calls);
  void addStep(const Sample &sample, const std::vector<Tensor> &given,
               const std::vector<Tensor> &before, const std::vector<Tensor> &after);
  Json describe(const Group &group) const;

  Path model, other;
  std::string entry;
  Extents inputOrder;
  TensorMetrics metrics;
  ThreadPool pool;
  TracedModel reference;
  std::optional<TracedModel> candidate;

  /// The positions of each layer's float result, with its twin's next, and of the candidate's.
  std::map<std::string, size_t> twins, inPlace;
  Group inputs, outputs, constants, intermediates, ownNoise, totalNoise;
  std::map<std::string, double> ownErrors;
};

} // namespace itc
