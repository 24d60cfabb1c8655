//===- WeightCache.h - Laid-out weights, in a file that processes share ---===//

#pragma once

#include "itc/Runtime/Artifact.h"

namespace itc {

/// Maps the artifact's residents from `folder`. A file that is absent or damaged is made anew.
std::unique_ptr<Executable> loadThroughCache(const Artifact &artifact, int threads,
                                             const Path &folder);

} // namespace itc
