//===- Driver.h - The commands, as library calls --------------------------===//
//
// Each throws `BudgetError` for a budget that cannot be met and `Error` for bad input,
// and then leaves no output behind. Reports are JSON text.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "itc/Compression/Request.h"
#include "itc/Frontend/Specialization.h"
#include "itc/Support/System.h"

#include <functional>

namespace itc {

/// Writes the artifact, and returns its report. With `reportFolder`, also explains it there.
std::string compileModel(const Path &model, const Path &output, const Request &request,
                         const Specialization &specialization = {}, const Path &reportFolder = {});

/// Writes a model as `hir`, with its weights in a folder beside it. `-` is standard output.
void importToText(const Path &model, const Path &output, const Specialization &specialization = {});

/// The supported ONNX operators, in Markdown.
std::string listOperators();

/// Compiles a module in text form, with the precisions that it has.
void emitArtifact(const Path &text, const Path &output, const std::vector<std::string> &targets,
                  int threads);

/// The report of an artifact or of a model. None of an artifact's code runs.
std::string inspectFile(const Path &file, const Specialization &specialization = {});

/// The names of the inputs of an artifact or a model, which is quicker than importing that.
std::vector<std::string> listInputs(const Path &file, const std::string &entry);

/// Runs an artifact on DATA. A positive `batch` splits a free batch axis. Each of `state` is
/// `OUTPUT=INPUT`. Returns a summary.
std::string runArtifact(const Path &artifact, const Path &input, const Path &output, int64_t batch,
                        const std::vector<std::string> &state, int threads);

/// Runs a model in the interpreter, which is slow but shares nothing with generated code.
NamedTensors interpretModel(const Path &model, const NamedTensors &inputs);

/// Limits on the figures of `validateModel`, beside those on the error.
struct Gates {
  bool operator==(const Gates &) const = default;

  std::optional<double> maxAbsolute, maxRelative, minCosine, minAgreement, maxAccuracyDrop;
};

/// Further figures for each pair of tensors, by name. Only the calling thread calls them.
using TensorMetrics = std::vector<
    std::pair<std::string, std::function<double(const Tensor &reference, const Tensor &other)>>>;

struct Validation {
  /// Without data, inputs are generated.
  std::string data, labels;
  Gates gates;
  /// The folder for a comparison of every tensor.
  std::string report;
  /// The most samples to compare tensors on, or 0 for all.
  uint32_t tensorSamples = 64;
  TensorMetrics tensorMetrics;
  /// Another engine that runs the model, whose outputs are then the reference. Only the calling
  /// thread calls it.
  std::function<std::vector<Tensor>(const NamedTensors &)> reference;
};

/// Compares `other`, a model or an artifact, with `model`. Of `request`, the metrics, limits, state
/// and threads count. A gate that fails is no exception: the report says `"passed": false`.
/// If no entry point is named, those of a .pt2 with several are compared in turn.
std::string validateModel(const Path &model, const Path &other, const Validation &validation,
                          const Request &request, const Specialization &specialization = {});

struct Benchmark {
  /// DATA, each file of which is one input to time, and the classes of all of its rows.
  std::string input, labels;
  std::vector<std::string> state;
  int64_t batch = 0;
  int threads = 0;
  /// Whether to time each kernel too.
  bool profiles = false;
};

/// Times artifacts, and models compiled as they are, in turns.
std::string benchFiles(const std::vector<std::string> &files, const Benchmark &benchmark,
                       const Specialization &specialization = {});

/// A report of `compileModel` or `inspectFile`, for people.
std::string formatReport(const std::string &report);
/// The same for `validateModel`, and for `benchFiles`.
std::string formatValidation(const std::string &report);
std::string formatBenchmark(const std::string &report);

} // namespace itc
