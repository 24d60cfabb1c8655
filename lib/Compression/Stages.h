//===- Stages.h - The passes, as functions --------------------------------===//
//
// `itc-pipeline` calls these with one probe and one set of statistics. Each pass, run
// alone, makes its own.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "Statistics.h"
#include "itc/Compression/Judge.h"
#include "itc/Numerics/Allocation.h"

namespace itc {

void factorTables(mlir::ModuleOp module, ThreadPool &pool);
void measureEntropy(mlir::ModuleOp module, ThreadPool &pool);
/// `judge` has seen no outputs yet.
void measureSensitivity(mlir::ModuleOp module, Probe &probe, const Statistics &statistics,
                        const Judge &judge);
void measureRedundancy(mlir::ModuleOp module, const Statistics &statistics);
void computeDensity(mlir::ModuleOp module);
void quantize(mlir::ModuleOp module, const Statistics &statistics, ThreadPool &pool);

/// The bytes that a request's size budget leaves the weights, before code and other constants.
double allowedBytes(mlir::ModuleOp module, const Request &request);

/// What the analyses have written on a weight. The rest keeps its defaults.
LayerFacts factsOf(mir::WeightOp weight);

/// Turns levels into precisions for the float weights of one module, or of its clones.
class Planner {
public:
  /// `judge` has the error that the model is held to.
  Planner(mlir::ModuleOp module, const Request &request, const Judge &judge);

  Plan plan(double level) const { return planAtLevel(layers, level, policy); }
  /// Writes the plan for `level` on the weights.
  void apply(mlir::ModuleOp module, double level) const;

  /// The levels at which the predictions just meet a budget. `bytes` is for the weights alone.
  double levelForBytes(double bytes) const;
  double levelForError(double error) const;

  AllocationPolicy policy;

private:
  std::vector<LayerFacts> layers;
};

} // namespace itc
