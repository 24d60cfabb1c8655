//===- Inspect.h - Describing artifacts and models ------------------------===//

#pragma once

#include "Json.h"
#include "itc/Runtime/Artifact.h"

namespace itc {

Json reportOf(const Artifact &artifact);

} // namespace itc
