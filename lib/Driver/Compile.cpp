//===- Compile.cpp - Compiling and inspecting -----------------------------===//

#include "itc/Compression/Compress.h"
#include "itc/Conversion/Passes.h"
#include "itc/Driver/Driver.h"
#include "itc/Driver/Registration.h"
#include "itc/Frontend/Import.h"
#include "itc/Frontend/ONNX.h"
#include "itc/Runtime/Artifact.h"
#include "itc/Support/Error.h"
#include "itc/Support/PendingOutput.h"

#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"

#include <nlohmann/json.hpp>

using namespace mlir;
using namespace itc;

static std::unique_ptr<MLIRContext> createContext() {
  DialectRegistry registry;
  registerAllDialects(registry);
  auto context = std::make_unique<MLIRContext>(registry, MLIRContext::Threading::DISABLED);
  context->loadAllAvailableDialects();
  return context;
}

static std::string reportOf(const Artifact &artifact) {
  auto report = nlohmann::ordered_json::parse(artifact.report());
  report["artifact_bytes"] = artifact.fileBytes();
  for (const Image &image : artifact.program().images)
    report["targets"].push_back(image.target);
  return report.dump();
}

std::string itc::compileModel(const Path &model, const Path &output, const Request &request,
                              const Specialization &specialization) {
  request.check();
  refuseToReplace(output, {model, request.calibration});
  PendingOutput pending(output);
  std::unique_ptr<MLIRContext> context = createContext();
  OwningOpRef<ModuleOp> module = importModel(*context, model, specialization);
  Bytes artifact = compress(*module, request).bytes;
  std::string report = reportOf(Artifact::parse(artifact));
  sys::writeFile(pending.path(), artifact);
  pending.commit();
  return report;
}

void itc::importToText(const Path &model, const Path &output,
                       const Specialization &specialization) {
  refuseToReplace(output, {model});
  std::unique_ptr<MLIRContext> context = createContext();
  OwningOpRef<ModuleOp> module = importModel(*context, model, specialization);
  hir::saveWeights(*module, output);
  std::string text;
  llvm::raw_string_ostream(text) << *module << "\n";
  if (output == "-")
    llvm::outs() << text;
  else
    writeAtomically(output, std::as_bytes(std::span(text)));
}

std::string itc::listOperators() { return frontend::onnx::describeOperators(); }

void itc::emitArtifact(const Path &text, const Path &output,
                       const std::vector<std::string> &targets, int threads) {
  refuseToReplace(output, {text});
  std::unique_ptr<MLIRContext> context = createContext();
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler printDiagnostics(sources, context.get());
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(text.string(), sources, context.get());
  if (!module)
    fail("cannot read ", text.string(), " as a module");
  hir::attachWeights(*module, text);
  convertToMIR(*module);
  ThreadPool pool(threads);
  codegen::CompiledModel model =
      codegen::Backend(codegen::selectTargets(targets), pool).compile(*module);
  writeAtomically(output, codegen::writeArtifact(*module, model, pool).bytes);
}

std::string itc::inspectFile(const Path &file, const Specialization &specialization) {
  if (file.extension() != ".onnx" && file.extension() != ".pt2")
    return reportOf(Artifact::open(file));
  std::unique_ptr<MLIRContext> context = createContext();
  OwningOpRef<ModuleOp> module = importModel(*context, file, specialization);
  convertToMIR(*module);
  return codegen::describeModel(*module);
}
