//===- Rewriting.h - From a float layer to the one that is stored ---------===//

#pragma once

#include "itc/Dialect/MIR/IR/MIROps.h"
#include "itc/Numerics/StoredLayer.h"

namespace itc {

/// Adds to an embedding's result what `stored` says has been taken out of its rows.
void addTableFactors(mir::LayerOpInterface layer, const StoredLayer &stored);

/// Surrounds a layer, whose weight is or will be integers, with the quantization of its input
/// and the scaling of its sums. With `sharesInput`, a residual reads the same bytes as a
/// convolution does.
void surroundIntegers(mir::LayerOpInterface layer, const StoredLayer &stored,
                      bool sharesInput = true);

} // namespace itc
