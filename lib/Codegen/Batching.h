//===- Batching.h - Which batches can run in parts ------------------------===//

#pragma once

#include "ImageBuilder.h"

namespace itc::codegen {

/// The value of `EntryPoint::partElements` for a prepared function.
std::optional<int64_t> choosePartElements(ImageBuilder &image, mlir::func::FuncOp function);

} // namespace itc::codegen
