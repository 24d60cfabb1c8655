//===- ScaleModel.h - A model that needs no compiler ----------------------===//
//
// It computes `y[i] = x[i] * scale + offset` for float32 vectors of any length,
// shows `y` at tap 0, and fails on a negative input. Its image only jumps to C++
// code in this process, which uses every service of the runtime.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "itc/Runtime/Program.h"

namespace itc::test {

/// Constant 0 is the scale, which is packed. Constant 1 starts with the offset.
Program scaleProgram();

/// The artifact of `y = 2 x + 1`.
Bytes scaleArtifact(const Program &program = scaleProgram());

} // namespace itc::test
