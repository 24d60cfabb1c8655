//===- Samples.h - The inputs that a model is measured on -----------------===//

#pragma once

#include "itc/Runtime/Executable.h"
#include "itc/Support/DataSet.h"
#include "mlir/IR/BuiltinOps.h"

namespace itc {

/// Opens DATA for a model. Each of `state` is `OUTPUT=INPUT`.
DataSet openData(mlir::ModuleOp module, const Path &path, std::span<const std::string> state);

/// Makes inputs that suit their roles: indices within their table, other integers and
/// Booleans as ones, and normal floats. Tries a few sizes for the free dimensions, and
/// throws if `model` runs with none.
DataSet generateData(mlir::ModuleOp module, const Executable &model,
                     std::span<const std::string> state);

class Judge;

struct Samples {
  /// Holds a quarter of `data` out, chosen by a fixed seed. A lone sample has to serve for both.
  Samples(const DataSet &data, bool areGenerated);

  /// If `model` is sure of the class of nearly every sample, adds blends of pairs of samples to
  /// `heldOut` and to `probing`. `judge` has seen no outputs yet.
  void addBlendsIfSure(const Runner &model, const Judge &judge);

  /// For statistics, for sensitivities, and to measure the error on.
  DataSet fitting, probing, heldOut;
  /// How many of `heldOut` are blends.
  int64_t blends = 0;
  bool areGenerated;
};

} // namespace itc
