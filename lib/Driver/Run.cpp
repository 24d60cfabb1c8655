//===- Run.cpp - Running an artifact on files -----------------------------===//

#include "Loading.h"
#include "itc/Dialect/HIR/IR/Model.h"
#include "itc/Dialect/HIR/Transforms/Interpreter.h"
#include "itc/Driver/Driver.h"
#include "itc/Frontend/Import.h"
#include "itc/Frontend/ONNX.h"
#include "itc/Runtime/Artifact.h"
#include "itc/Support/DataSet.h"
#include "itc/Support/Error.h"
#include "itc/Support/NumPy.h"
#include "itc/Support/PendingOutput.h"
#include "itc/Support/Progress.h"

#include <nlohmann/json.hpp>

using namespace itc;
namespace fs = std::filesystem;

static NamedTensors runFile(Context &context, const EntryPoint &entry, const Wiring &wiring,
                            const DataFile &data) {
  std::vector<std::vector<Tensor>> parts(entry.outputs.size());
  wiring.play(data.samples(), [&](const Sample &sample) {
    std::vector<Tensor> outputs = context.run(sample);
    for (size_t index = 0; index < outputs.size(); ++index)
      parts[index].push_back(outputs[index]);
    return outputs;
  });
  NamedTensors stacked;
  for (size_t index = 0; index < parts.size(); ++index)
    stacked.emplace_back(entry.outputs[index].name, data.stack(parts[index]));
  return stacked;
}

NamedTensors itc::interpretModel(const Path &model, const NamedTensors &inputs) {
  std::unique_ptr<mlir::MLIRContext> context = createContext();
  mlir::OwningOpRef<mlir::ModuleOp> module = importModel(*context, model);
  mlir::func::FuncOp function = hir::getMainFunction(*module);
  std::vector<Tensor> results =
      hir::interpret(function, matchInputs(hir::getInputs(function), inputs));
  NamedTensors outputs;
  for (auto [spec, result] : llvm::zip(hir::getOutputs(function), results))
    outputs.emplace_back(spec.name, result);
  return outputs;
}

std::string itc::runArtifact(const Path &artifact, const Path &input, const Path &output,
                             int64_t batch, const std::vector<std::string> &state, int threads) {
  refuseToReplace(output, {artifact, input});
  PendingOutput pending(output);
  std::unique_ptr<Executable> executable = Artifact::open(artifact).load(threads);
  const EntryPoint &entry = executable->program().entryPoints.front();
  Context context(*executable);
  Wiring wiring(entry.inputs, entry.outputs, state);
  if (wiring.hasState())
    batch = std::max<int64_t>(batch, 1);

  std::vector<Path> files = listDataFiles(input);
  bool isFolder = files.front() != input;
  if (isFolder)
    fs::create_directory(pending.path());
  Progress progress("running", std::ssize(files));
  int64_t samples = 0;
  for (const Path &file : files) {
    Path destination =
        isFolder ? pending.path() / file.filename().replace_extension(".npz") : pending.path();
    if (fs::exists(destination))
      fail(file.string(), ": another file has the same stem, and so the same output");
    DataFile data(file, wiring.givenInputs(), batch, frontend::onnx::readTensorFile);
    NamedTensors outputs =
        inContext(file.string(), [&] { return runFile(context, entry, wiring, data); });
    inContext(output.string(), [&] { writeNpz(destination, outputs); });
    samples += data.size();
    progress.advance();
  }
  pending.commit();
  return nlohmann::ordered_json{
      {"files", files.size()}, {"samples", samples}, {"target", executable->image().target}}
      .dump();
}
