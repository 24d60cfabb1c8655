//===- Passes.h - Analysis, allocation and quantization -------------------===//

#pragma once

#include "itc/Codegen/Passes.h"

namespace itc {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "itc/Compression/Passes.h.inc"

} // namespace itc
