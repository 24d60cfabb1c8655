//===- Explorer.h - Files for Model Explorer ------------------------------===//

#pragma once

#include "Json.h"

#include "mlir/IR/BuiltinOps.h"

namespace itc::explorer {

/// The graph of an imported model, in `hir`. Nodes give the source's names for their tensors,
/// and a layer's node has the id of `idOfLayer`.
Json describeGraph(mlir::ModuleOp module);

inline std::string idOfLayer(const std::string &name) { return "layer " + name; }

/// Colours the nodes that `values` has a number for, by a tensor's name or by an id.
Json describeOverlay(const std::string &name, const Json &values, bool higherIsBetter);

} // namespace itc::explorer
