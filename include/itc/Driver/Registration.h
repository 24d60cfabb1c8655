//===- Registration.h - All of ITC's dialects and passes ------------------===//

#pragma once

#include "mlir/IR/DialectRegistry.h"

namespace itc {

void registerAllDialects(mlir::DialectRegistry &registry);
void registerAllPasses();

} // namespace itc
