//===- Samples.h - The inputs that a model is measured on -----------------===//

#pragma once

#include "itc/Runtime/Executable.h"
#include "itc/Support/DataSet.h"
#include "mlir/IR/BuiltinOps.h"

namespace itc {

struct Samples {
  /// Opens DATA, and holds a quarter of it out, chosen by a fixed seed. A lone sample has
  /// to serve for both.
  static Samples open(mlir::ModuleOp module, const std::string &path);

  /// Makes inputs that suit their roles: indices within their table, other integers and
  /// Booleans as ones, and normal floats. Tries a few sizes for the free dimensions, and
  /// throws if `model` runs with none.
  static Samples generate(mlir::ModuleOp module, const Executable &model);

  DataSet fitting, heldOut;
  bool areGenerated = false;
};

} // namespace itc
