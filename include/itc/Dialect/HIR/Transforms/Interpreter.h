//===- Interpreter.h - The oracle for passes and for generated code -------===//

#pragma once

#include "itc/Dialect/HIR/IR/HIROps.h"

namespace itc::hir {

/// Runs `function`, which it leaves unchanged. Throws for inputs that do not fit
/// its arguments, a `hir.require` that fails, or an index that is out of range.
std::vector<Tensor> interpret(mlir::func::FuncOp function, std::span<const Tensor> inputs);

} // namespace itc::hir
