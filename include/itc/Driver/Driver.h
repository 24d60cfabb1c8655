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

namespace itc {

/// Writes the artifact, and returns its report.
std::string compileModel(const Path &model, const Path &output, const Request &request,
                         const Specialization &specialization = {});

/// Writes a model as `hir`, with its weights in a folder beside it. `-` is standard output.
void importToText(const Path &model, const Path &output, const Specialization &specialization = {});

/// The supported ONNX operators, in Markdown.
std::string listOperators();

/// Compiles a module in text form, with the precisions that it has.
void emitArtifact(const Path &text, const Path &output, const std::vector<std::string> &targets,
                  int threads);

/// The report of an artifact or of a model. None of an artifact's code runs.
std::string inspectFile(const Path &file, const Specialization &specialization = {});

/// Runs an artifact on DATA. A positive `batch` splits a free batch axis. Returns a summary.
std::string runArtifact(const Path &artifact, const Path &input, const Path &output, int64_t batch,
                        int threads);

/// A report of `compileModel` or `inspectFile`, for people.
std::string formatReport(const std::string &report);

} // namespace itc
