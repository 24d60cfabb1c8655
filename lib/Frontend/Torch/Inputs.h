//===- Inputs.h - A program's inputs and their free dimensions ------------===//

#pragma once

#include "Scope.h"

namespace itc::frontend::torch {

/// Declares the inputs that users give, binds them in `scope`, and makes the model
/// check the ranges and the relations that their sizes were exported with.
void addInputs(const Program &program, const Specialization &specialization, Scope &scope);

} // namespace itc::frontend::torch
