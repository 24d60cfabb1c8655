//===- NumPy.h - NumPy's .npy and .npz files ------------------------------===//

#pragma once

#include "itc/Support/Signature.h"
#include "itc/Support/System.h"

namespace itc {

/// Reads an array of any order and byte order. Objects are never unpickled.
Tensor parseNpy(ByteSpan bytes);
Bytes formatNpy(const Tensor &tensor);

NamedTensors readNpz(const Path &path);
void writeNpz(const Path &path, const NamedTensors &arrays);

} // namespace itc
