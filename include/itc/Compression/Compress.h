//===- Compress.h - Compressing a model until its budget holds ------------===//

#pragma once

#include "itc/Codegen/ArtifactWriter.h"
#include "itc/Compression/Request.h"

namespace itc {

/// Turns `module`, in `hir` or `mir`, into quantized `mir` that meets the request, and returns
/// its artifact. Throws a `BudgetError` with the best figure that can be met, if this cannot.
codegen::WrittenArtifact compress(mlir::ModuleOp module, const Request &request);

} // namespace itc
