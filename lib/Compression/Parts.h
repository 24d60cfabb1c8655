//===- Parts.h - The pieces that an output is assembled from --------------===//

#pragma once

#include "itc/Dialect/HIR/IR/Evaluate.h"

namespace itc {

/// For each element of `output`, a value in `mir`, the number of the concatenated piece that it
/// came from, as `i32`. Null if it is all of one piece, or if a size that matters is not bound.
std::optional<Tensor> findParts(mlir::Value output, const hir::Bindings &sizes);

} // namespace itc
