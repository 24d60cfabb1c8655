//===- Winograd.h - 3 x 3 convolutions in a quarter of the products -------===//

#pragma once

#include "Kernels.h"

namespace itc::codegen {

/// Whether `emitWinograd` is exact for this convolution, and on its likely images faster than
/// `emitLayers`.
bool suitsWinograd(ImageBuilder &image, mir::ConvOp op);

/// Positive where the images are large enough for that after all.
Dim winogradMargin(mir::ConvOp op);

void emitWinograd(KernelEmitter &emit, const Step &step);

} // namespace itc::codegen
