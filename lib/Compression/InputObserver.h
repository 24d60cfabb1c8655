//===- InputObserver.h - Watching one layer's input -----------------------===//

#pragma once

#include "itc/Dialect/HIR/IR/Evaluate.h"
#include "itc/Dialect/MIR/IR/MIROps.h"
#include "itc/Numerics/Activations.h"
#include "itc/Numerics/Covariance.h"

namespace itc {

/// Sums up the inputs of one layer as they stream past. A *row* here is all that the layer
/// reads for one row of its result: for a convolution, a window.
class InputObserver {
public:
  /// `samples` is how many inputs are to come.
  InputObserver(mir::LayerOpInterface layer, int64_t samples);

  /// `live` is empty, or says which of so many equal stretches of the input count.
  void observe(Tensor input, const hir::Bindings &sizes, const std::vector<bool> &live,
               ThreadPool &pool);

  bool isDepthwise() const { return depthwise; }
  /// A value for each input channel, repeated for each weight column of each group.
  Floats perColumn(const Floats &ofChannels) const;
  /// The mean row, or nothing if there was none.
  Floats columnMeans() const;

  int64_t groups = 1;
  ChannelStatistics channels;
  int64_t resultRows = 0;
  /// How often an embedding's rows were looked up.
  std::vector<double> rowCounts;
  /// Where a share of the rows goes, if anywhere.
  Covariance *covariance = nullptr;

private:
  /// Copies the row at `position` of a result of shape `result`, with zeros for padding.
  void readWindow(const Tensor &input, const Extents &result, const Extents &low, int64_t position,
                  Floats &row) const;

  mir::LayerOpInterface layer;
  Extents weightShape;
  bool depthwise = false;
  int64_t rowsPerSample;
  std::vector<double> rowSums;
  int64_t summedRows = 0;
  Random random{0};
};

} // namespace itc
