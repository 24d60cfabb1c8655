//===- Storage.h - Which of an artifact's constants make each layer -------===//
//
// Generated code needs none of this. It lets a layer be rebuilt from an artifact, to see what
// the kernels keep to themselves.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "itc/Codegen/Backend.h"
#include "itc/Numerics/StoredLayer.h"
#include "itc/Runtime/Artifact.h"

#include <nlohmann/json.hpp>

namespace itc::codegen {

/// Adds the parts that `stored` has to the layer's `parts` attribute.
void recordParts(mir::LayerOpInterface layer, const StoredLayer &stored);

/// The report's `storage`, with an entry for each layer. Parts that the code has no constant
/// for are added to `constants`.
nlohmann::ordered_json describeStorage(mlir::ModuleOp module, std::vector<Constant> &constants);

/// The layers of an artifact, by name.
std::map<std::string, StoredLayer> readStorage(const Artifact &artifact, ThreadPool &pool);

} // namespace itc::codegen
