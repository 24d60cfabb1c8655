//===- Compile.cpp - Compiling --------------------------------------------===//

#include "CompileReport.h"
#include "Inspect.h"
#include "Pruning.h"
#include "itc/Compression/Compress.h"
#include "itc/Conversion/Passes.h"
#include "itc/Dialect/HIR/IR/SourceNames.h"
#include "itc/Driver/Driver.h"
#include "itc/Frontend/Import.h"
#include "itc/Frontend/ONNX.h"
#include "itc/Runtime/Artifact.h"
#include "itc/Support/Error.h"
#include "itc/Support/PendingOutput.h"

#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace itc;

static Json warningsOf(const Json &report) {
  constexpr int64_t enoughHeldOut = 8;
  Json warnings = Json::array();
  const Json &error = report.at("error");
  if (error.at("data") == "calibration" && error.at("samples") < enoughHeldOut)
    warnings.push_back(cat("the error rests on ", error.at("samples"),
                           " held-out samples, too few to tell, so any limit on it was met with a "
                           "wide margin; calibrate on ",
                           4 * enoughHeldOut, " samples or more"));
  if (error.value("blends", 0) > 0)
    warnings.push_back(cat("the model is so sure of the calibration samples that they hide its "
                           "error, as its training data would; the error was measured on ",
                           error.at("blends"), " blends of them too"));
  std::vector<std::string> unreached;
  for (const Json &layer : report.at("layers"))
    if (layer.at("sensitivity") == 0)
      unreached.push_back(layer.at("name"));
  if (!unreached.empty())
    warnings.push_back(
        "no sample shows the effect of these layers, so unless pinned they keep 8 bits or more: " +
        commaSeparated(unreached));
  return warnings;
}

/// The files that hold the weights of a model that was just imported.
static std::vector<Path> weightFilesOf(ModuleOp module) {
  hir::SourceNames names = hir::SourceNames::of(module);
  return {names.files.begin(), names.files.end()};
}

std::string itc::compileModel(const Path &model, const Path &output, const Request &request,
                              const Specialization &specialization, const Path &reportFolder) {
  request.check();
  refuseToReplace(output, {model, request.calibration, request.plan, specialization.keepTokens});
  refuseToReplace(output, {request.attachments.begin(), request.attachments.end()});
  if (!request.calibration.empty())
    refuseToReplace(output, listDataFiles(request.calibration));
  PendingOutput pending(output);
  std::optional<ReportFolder> folder;
  if (!reportFolder.empty())
    folder.emplace(reportFolder);
  ImportedModel imported(model, specialization);
  refuseToReplace(output, weightFilesOf(*imported.module));
  Json pruning;
  if (!specialization.keepTokens.empty())
    pruning = measurePruning(model, imported, request, specialization);
  Curve curve;
  Bytes artifact = compress(*imported.module, request, folder ? &curve : nullptr).bytes;
  Json report = reportOf(Artifact::parse(artifact));
  if (!pruning.is_null())
    report["pruning"] = pruning;
  if (Json warnings = warningsOf(report); !warnings.empty())
    report["warnings"] = warnings;
  sys::writeFile(pending.path(), artifact);
  if (folder)
    explainArtifact(*folder, {model, specialization, request}, Artifact::parse(artifact), report,
                    curve);
  pending.commit();
  if (folder)
    folder->commit();
  return toText(report);
}

void itc::importToText(const Path &model, const Path &output,
                       const Specialization &specialization) {
  refuseToReplace(output, {model});
  std::unique_ptr<MLIRContext> context = createContext();
  OwningOpRef<ModuleOp> module = importModel(*context, model, specialization);
  refuseToReplace(output, weightFilesOf(*module));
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
