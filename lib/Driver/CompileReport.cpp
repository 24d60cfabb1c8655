//===- CompileReport.cpp - What `itc compile --report` writes -------------===//

#include "CompileReport.h"

#include "Loading.h"
#include "itc/Codegen/Target.h"
#include <chrono>

using namespace itc;

static constexpr std::string_view page =
#include "Page.inc"
    ;

/// The mean milliseconds that each kernel takes in a call, by its name.
static std::map<std::string, double> profile(const Executable &model, const DataSet &data) {
  constexpr std::chrono::milliseconds duration(300);
  std::map<std::string, double> kernels;
  Context context(model);
  double calls = 0;
  auto runAll = [&] {
    data.forEach([&](int64_t, const Stream &stream) {
      stream.play(std::ref(context));
      calls += static_cast<double>(stream.steps.size());
    });
  };
  runAll();
  calls = 0;
  context.onKernel = [&](const Context::KernelRun &run) {
    kernels[model.program().messages.at(run.name)] += 1e3 * run.seconds;
  };
  for (auto end = std::chrono::steady_clock::now() + duration;
       std::chrono::steady_clock::now() < end;)
    runAll();
  for (double &milliseconds : llvm::make_second_range(kernels))
    milliseconds /= calls;
  return kernels;
}

/// A kernel of layers is named by its type, its kind and then the layers, with " + " between them.
static std::vector<Json *> layersOfKernel(llvm::StringRef kernel,
                                          const std::map<std::string, Json *> &layers) {
  if (!kernel.consume_front("int8 ") && !kernel.consume_front("int16 ") &&
      !kernel.consume_front("float "))
    return {};
  llvm::StringRef names = kernel.split(' ').second;
  if (auto only = layers.find(names.str()); only != layers.end())
    return {only->second};
  std::vector<Json *> found;
  for (llvm::StringRef name : llvm::split(names, " + "))
    if (auto layer = layers.find(name.str()); layer != layers.end())
      found.push_back(layer->second);
  return found;
}

static void addTimes(Json &report, const Compilation &compilation, const Artifact &artifact) {
  const auto &[model, specialization, request] = compilation;
  if (report.at("error").at("data").is_null() || !codegen::anyRunsHere(request.targets))
    return;
  constexpr int64_t mostSamples = 8;
  ImportedModel imported(model, specialization);
  std::unique_ptr<Executable> reference = imported.load(request.threads);
  DataSet data =
      imported.samples(request.calibration, *reference, request.state).spread(mostSamples);
  double floatTime = llvm::sum_of(llvm::make_second_range(profile(*reference, data)));
  std::unique_ptr<Executable> compiled = artifact.load(request.threads);

  std::map<std::string, Json *> layers;
  for (Json &layer : report.at("layers")) {
    layer["ms"] = 0.0;
    layers[layer.at("name")] = &layer;
  }
  Json time{{"target", compiled->image().target},
            {"float_ms", floatTime},
            {"ms", 0.0},
            {"other_kernels", Json::object()}};
  for (const auto &[kernel, milliseconds] : profile(*compiled, data)) {
    auto add = [](Json &sum, double part) { sum = (sum.is_null() ? 0 : sum.get<double>()) + part; };
    add(time.at("ms"), milliseconds);
    std::vector<Json *> owners = layersOfKernel(kernel, layers);
    if (owners.empty())
      add(time["other_kernels"][kernel.substr(0, kernel.find(' '))], milliseconds);
    // The layers of one kernel have the same rows, so their work goes by their weights.
    auto weightsOf = [](const Json *layer) { return layer->at("weights").get<double>(); };
    for (Json *layer : owners)
      add(layer->at("ms"),
          milliseconds * weightsOf(layer) / llvm::sum_of(llvm::map_range(owners, weightsOf)));
  }
  report["time"] = time;
}

/// JSON that cannot end the script element which holds it.
static std::string toScriptText(const Json &data) {
  std::string text;
  for (char letter : toText(data))
    text += letter == '<' ? "\\u003c" : std::string(1, letter);
  return text;
}

void itc::explainArtifact(const ReportFolder &folder, const Compilation &compilation,
                          const Artifact &artifact, Json report, const Curve &curve) {
  const Request &request = compilation.request;
  report["model"] = compilation.model.filename().string();
  report["error"]["is_budget"] = request.hasErrorBudget();
  report["curve"] = {{"anchored", curve.isAnchored}, {"points", Json::array()}};
  for (auto [bytes, error] : curve.points)
    report["curve"]["points"].push_back({{"bytes", bytes}, {"error", error}});
  addTimes(report, compilation, artifact);
  folder.write("report.json", report);

  double before = report.at("original_bytes"), after = report.at("artifact_bytes");
  folder.write(
      "quantization_info.json",
      {{"original_model", compilation.model.string()},
       {"quantization_type",
        request.bits == 0 ? "adaptive" : cat(request.bits > 8 ? "float" : "int", request.bits)},
       {"original_size_mb", before / 1e6},
       {"quantized_size_mb", after / 1e6},
       {"compression_ratio", before / after}});

  constexpr std::string_view mark = "REPORT_JSON";
  folder.writeText("report.html",
                   std::string(page).replace(page.find(mark), mark.size(), toScriptText(report)));
}
