//===- Winograd.h - 3 x 3 convolutions in a quarter of the products -------===//

#pragma once

#include "Kernels.h"

namespace itc::codegen {

/// Whether `emitWinograd` is exact for this convolution, and faster than `emitConv`.
bool suitsWinograd(ImageBuilder &image, mir::ConvOp op);

void emitWinograd(KernelEmitter &emit, const Step &step);

} // namespace itc::codegen
