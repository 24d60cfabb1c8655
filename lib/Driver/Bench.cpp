//===- Bench.cpp - Timing models and artifacts side by side ---------------===//

#include "Json.h"
#include "Labels.h"
#include "Loading.h"
#include "Peaks.h"
#include "itc/Driver/Driver.h"
#include "itc/Frontend/ONNX.h"
#include "itc/Numerics/Comparison.h"
#include "itc/Runtime/Artifact.h"
#include "itc/Support/DataSet.h"
#include "itc/Support/Error.h"
#include "itc/Support/Progress.h"

using namespace itc;

/// Contenders take so many turns, so that a slow spell of the machine favours none.
static constexpr int64_t rounds = 5;
static constexpr double secondsPerTurn = 0.1;
/// Of a folder with more files, so many are timed.
static constexpr size_t mostInputs = 8;

template <typename Body>
static double secondsOf(Body body) {
  auto start = std::chrono::steady_clock::now();
  body();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

namespace {
class Contender {
public:
  Contender(const Path &file, const Benchmark &benchmark, const Specialization &specialization);

  /// Runs `input` for a while, after a call to warm up, and adds the time of each call.
  void time(const Path &input, std::vector<double> &seconds,
            const Context::KernelHandler &onKernel = {});
  Json profile(const Path &input, const Peaks &peaks);
  double accuracy(llvm::ArrayRef<Path> inputs);

  const std::string &target() const { return executable->image().target; }
  int64_t memoryBytes() const { return executable->residentBytes() + context->scratch.peak(); }

  double loadSeconds;

private:
  std::vector<Sample> read(const Path &input) const {
    return DataFile(input, wiring->givenInputs(),
                    std::max<int64_t>(benchmark.batch, wiring->hasState()),
                    frontend::onnx::readTensorFile)
        .samples();
  }

  const Benchmark &benchmark;
  std::unique_ptr<Executable> executable;
  std::unique_ptr<Context> context;
  std::unique_ptr<Wiring> wiring;
};
} // namespace

Contender::Contender(const Path &file, const Benchmark &benchmark,
                     const Specialization &specialization)
    : benchmark(benchmark) {
  loadSeconds = secondsOf([&] {
    executable = isModelFile(file) ? ImportedModel(file, specialization).load(benchmark.threads)
                                   : Artifact::open(file).load(benchmark.threads);
  });
  const EntryPoint &entry = executable->program().entryPoints.front();
  context = std::make_unique<Context>(*executable);
  wiring = std::make_unique<Wiring>(entry.inputs, entry.outputs, benchmark.state);
}

void Contender::time(const Path &input, std::vector<double> &seconds,
                     const Context::KernelHandler &onKernel) {
  std::vector<Sample> samples = read(input);
  inContext(input.string(), [&] { wiring->play(std::span(samples).first(1), std::ref(*context)); });
  context->onKernel = onKernel;
  // A file of many samples is timed on as many as a turn has room for.
  constexpr size_t mostSteps = 32;
  for (double spent = 0; spent < secondsPerTurn;)
    wiring->play(
        std::span(samples).first(std::min(samples.size(), mostSteps)), [&](const Sample &sample) {
          std::vector<Tensor> outputs;
          spent += seconds.emplace_back(secondsOf([&] { outputs = context->run(sample); }));
          return outputs;
        });
  context->onKernel = {};
}

Json Contender::profile(const Path &input, const Peaks &peaks) {
  struct Totals {
    double seconds = 0, work = 0, bytes = 0, launches = 0;
  };
  llvm::MapVector<int64_t, Totals> kernels;
  std::vector<double> calls;
  for (int64_t round = 0; round < rounds; ++round)
    time(input, calls, [&](const Context::KernelRun &run) {
      Totals &totals = kernels[run.name];
      totals.seconds += run.seconds;
      totals.work += static_cast<double>(run.work);
      totals.bytes += static_cast<double>(run.bytes);
      ++totals.launches;
    });
  Json list = Json::array();
  auto count = static_cast<double>(calls.size());
  for (const auto &[name, totals] : kernels) {
    const std::string &text = executable->program().messages.at(name);
    double peak = text.starts_with("int8")    ? peaks.integer
                  : text.starts_with("int16") ? peaks.integer / 2
                                              : peaks.floats;
    list.push_back({{"kernel", text},
                    {"launches", totals.launches / count},
                    {"ms", 1e3 * totals.seconds / count},
                    {"share", totals.seconds / llvm::sum_of(calls)},
                    {"gmac_per_s", totals.work / totals.seconds / 1e9},
                    {"of_peak", totals.work / totals.seconds / peak},
                    {"gb_per_s", totals.bytes / totals.seconds / 1e9},
                    {"of_bandwidth", totals.bytes / totals.seconds / peaks.bandwidth}});
  }
  return list;
}

double Contender::accuracy(llvm::ArrayRef<Path> inputs) {
  Labels labels(benchmark.labels);
  Comparison figures(/*probabilityAxis=*/std::nullopt);
  for (const Path &input : inputs)
    wiring->play(read(input), [&](const Sample &sample) {
      std::vector<Tensor> outputs = context->run(sample);
      figures.add(outputs[0], outputs[0], {}, labels.take(figures.countDecisions(outputs[0])));
      return outputs;
    });
  labels.checkAllTaken();
  return figures.accuracies().reference;
}

static Json describeTimes(const Path &input, std::vector<double> seconds) {
  std::ranges::sort(seconds);
  return {{"name", input.stem().string()},
          {"median_ms", 1e3 * seconds[seconds.size() / 2]},
          {"p99_ms", 1e3 * seconds[seconds.size() * 99 / 100]},
          {"calls", seconds.size()}};
}

std::string itc::benchFiles(const std::vector<std::string> &files, const Benchmark &benchmark,
                            const Specialization &specialization) {
  std::vector<Path> all = listDataFiles(benchmark.input), timed;
  for (size_t index = 0, count = std::min(all.size(), mostInputs); index < count; ++index)
    timed.push_back(all[index * all.size() / count]);
  std::vector<Contender> contenders;
  contenders.reserve(files.size());
  for (const std::string &file : files)
    contenders.emplace_back(file, benchmark, specialization);

  std::vector seconds(files.size(), std::vector<std::vector<double>>(timed.size()));
  {
    Progress progress("timing", rounds * std::ssize(timed));
    for (auto [index, input] : llvm::enumerate(timed))
      for (int64_t round = 0; round < rounds; ++round, progress.advance())
        for (auto [contender, times] : llvm::zip(contenders, seconds))
          contender.time(input, times[index]);
  }

  Json results = Json::array();
  for (auto [file, contender, times] : llvm::zip(files, contenders, seconds)) {
    Json &result = results.emplace_back(Json{{"file", file},
                                             {"bytes", std::filesystem::file_size(file)},
                                             {"target", contender.target()},
                                             {"load_ms", 1e3 * contender.loadSeconds},
                                             {"memory_bytes", contender.memoryBytes()}});
    if (!benchmark.labels.empty())
      result["accuracy"] = contender.accuracy(all);
    for (auto [input, calls] : llvm::zip(timed, times))
      result["inputs"].push_back(describeTimes(input, calls));
    if (!benchmark.profiles)
      continue;
    Peaks peaks = measurePeaks(contender.target(), benchmark.threads);
    result["peaks"] = {{"int8_gmac_per_s", peaks.integer / 1e9},
                       {"float_gmac_per_s", peaks.floats / 1e9},
                       {"gb_per_s", peaks.bandwidth / 1e9}};
    for (auto [index, input] : llvm::enumerate(timed))
      result["inputs"][index]["kernels"] = contender.profile(input, peaks);
  }
  return toText({{"results", results}});
}
