//===- Compress.h - Compressing a model until its budget holds ------------===//

#pragma once

#include "itc/Codegen/ArtifactWriter.h"
#include "itc/Compression/Request.h"

namespace itc {

/// What other budgets would give: the file's bytes, and the error of the worst output.
struct Curve {
  std::vector<std::pair<double, double>> points;
  /// Whether the predictions are scaled to pass through the artifact's own figures.
  bool isAnchored = false;
};

/// Turns `module`, in `hir` or `mir`, into quantized `mir` that meets the request, and returns
/// its artifact. Throws a `BudgetError` with the best figure that can be met, if this cannot.
/// `curve` stays empty if no layer was analysed.
codegen::WrittenArtifact compress(mlir::ModuleOp module, const Request &request,
                                  Curve *curve = nullptr);

} // namespace itc
