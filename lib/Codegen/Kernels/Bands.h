//===- Bands.h - A convolution, and the windows on it, in one kernel ------===//

#pragma once

#include "Kernels.h"

namespace itc::codegen {

/// Declares the tasks of a step that has a feeder, and calls `emitRow` for each row of its images
/// while the input lines of that row are at hand. A row reads `height` lines, `stride` on from
/// the row before.
void emitInBands(KernelEmitter &emit, const Step &step, int64_t height, int64_t stride,
                 llvm::function_ref<void(Expr row)> emitRow);

} // namespace itc::codegen
