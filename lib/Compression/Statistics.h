//===- Statistics.h - What each layer sees of the calibration data --------===//

#pragma once

#include "Probe.h"
#include "itc/Numerics/Activations.h"
#include "itc/Numerics/Rounding.h"

namespace itc {

/// One layer's view of its input.
struct UseStatistics {
  /// The layer's number in `mir::layersOf`.
  size_t layer;
  /// Rows of its result, for each sample.
  double rows = 0;
  /// The mean of the input that each column of each group multiplies. Empty, as `scheme`
  /// is, for an embedding and for a layer that no sample reaches.
  Floats means;
  std::optional<ActivationScheme> scheme;
  /// The deviation of a typical input, as the weight's integers see it.
  double typicalInput = 0;
};

struct WeightStatistics {
  std::vector<UseStatistics> uses;
  StepShape shape;
  /// Whether the only use's gains are in `shape`, so that the integers expect an input
  /// that has been multiplied by them.
  bool absorbsGains = false;
  /// For each group, if the inputs' covariance is known.
  std::shared_ptr<std::vector<Feedback>> feedback;
  /// The factor by which `shape` and `feedback` cut the error.
  double advantage = 1;
};

/// By the weight's name. It stays valid for clones of the module.
using Statistics = llvm::StringMap<WeightStatistics>;

/// The statistics of knowing nothing: uniform steps and plain rounding.
Statistics blankStatistics(mlir::ModuleOp module);

/// Streams the fitting samples through the float model. Covariances are the slow part.
/// Generated samples say nothing of real inputs, and give only the counts of rows.
Statistics collectStatistics(mlir::ModuleOp module, Probe &probe, bool withCovariances,
                             ThreadPool &pool);

/// The weights that are still to be quantized.
llvm::SmallVector<mir::WeightOp> floatWeights(mlir::ModuleOp module);

inline WeightMatrix asMatrix(const Tensor &weight) {
  return {weight.values<const float>(), weight.shape().front()};
}

/// The runs in which a tile pairs the weights of `layer`, or 0 if no tile runs it.
int64_t pairRunOf(mir::LayerOpInterface layer, const Extents &weightShape);

} // namespace itc
