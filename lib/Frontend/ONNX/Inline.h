//===- Inline.h - Expands a model's local functions -----------------------===//

#pragma once

#include "onnx/onnx-ml.pb.h"

namespace itc::frontend::onnx {

/// Replaces each call of one of `model`'s functions by its body, in subgraphs too.
void inlineFunctions(::onnx::ModelProto &model);

} // namespace itc::frontend::onnx
