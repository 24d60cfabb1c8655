//===- InputObserver.cpp - Watching one layer's input ---------------------===//

#include "InputObserver.h"

using namespace mlir;
using namespace itc;
using namespace itc::mir;

/// A covariance gains little from more rows than this, or than a few for each column.
static constexpr int64_t enoughRows = 16384;
static constexpr int64_t enoughRowsPerColumn = 6;

InputObserver::InputObserver(LayerOpInterface layer, int64_t samples)
    : channels(isa<EmbeddingOp>(layer) ? 0 : shapeOf(layer.getInput()).back().estimate()),
      layer(layer), weightShape(layer.lookupWeight().getExtents()) {
  if (auto conv = dyn_cast<ConvOp>(*layer)) {
    groups = static_cast<int64_t>(conv.getGroups());
    depthwise = conv.isDepthwise();
  }
  int64_t depth = elementCount(weightShape) / weightShape.front();
  rowsPerSample =
      llvm::divideCeilSigned(std::max(enoughRows, enoughRowsPerColumn * depth), samples);
  if (isa<EmbeddingOp>(layer))
    rowCounts.resize(weightShape.front());
  else
    rowSums.resize(groups * depth);
}

Floats InputObserver::perColumn(const Floats &ofChannels) const {
  int64_t depth = std::ssize(rowSums) / groups, groupChannels = weightShape.back();
  Floats values(rowSums.size());
  for (int64_t column = 0; column < std::ssize(values); ++column)
    values[column] = ofChannels[column / depth * groupChannels + column % groupChannels];
  return values;
}

Floats InputObserver::columnMeans() const {
  Floats means;
  for (size_t column = 0; summedRows > 0 && column < rowSums.size(); ++column)
    means.push_back(static_cast<float>(rowSums[column] / static_cast<double>(summedRows)));
  return means;
}

void InputObserver::readWindow(const Tensor &input, const Extents &result, const Extents &low,
                               int64_t position, Floats &row) const {
  auto conv = cast<ConvOp>(layer);
  ArrayRef<int64_t> strides = conv.getStrides(), dilations = conv.getDilations();
  Extents inputStrides = denseStrides(input.shape());
  int64_t groupChannels = weightShape.back(), depth = std::ssize(row) / groups;
  for (int64_t tap = 0; tap < depth / groupChannels; ++tap) {
    int64_t offset = 0, outer = position, outerTap = tap;
    bool inside = true;
    for (size_t axis = strides.size(); axis > 0; --axis) {
      int64_t at = outer % result[axis] * strides[axis - 1] +
                   outerTap % weightShape[axis] * dilations[axis - 1] - low[axis - 1];
      inside &= at >= 0 && at < input.shape()[axis];
      offset += at * inputStrides[axis];
      outer /= result[axis];
      outerTap /= weightShape[axis];
    }
    offset += outer * inputStrides[0];
    for (int64_t group = 0; group < groups; ++group)
      for (int64_t channel = 0; channel < groupChannels; ++channel)
        row[group * depth + tap * groupChannels + channel] =
            inside ? input.values<float>()[offset + group * groupChannels + channel] : 0;
  }
}

static Tensor liveStretches(const Tensor &input, const std::vector<bool> &live) {
  Tensor stretches = input.reshaped({std::ssize(live), input.size() / std::ssize(live)});
  std::vector<Tensor> kept;
  for (int64_t index = 0; index < std::ssize(live); ++index)
    if (live[index])
      kept.push_back(stretches.rows(index, 1));
  return Tensor::concatenate(kept);
}

void InputObserver::observe(Tensor input, const hir::Bindings &sizes, const std::vector<bool> &live,
                            ThreadPool &pool) {
  // Sizes that depend on the data are known only from the input.
  Shape shape = shapeOf(layer.getOutput());
  for (auto [extent, own, found] : llvm::zip(shape, shapeOf(layer.getInput()), input.shape()))
    if (extent == own)
      extent = found;
  Extents result = sizes(shape);
  int64_t rows = elementCount(result) / result.back();
  if (!live.empty()) {
    input = liveStretches(input, live);
    rows = rows / std::ssize(live) * input.shape().front();
  }
  resultRows += rows;
  std::span<const float> values = input.values<const float>();
  if (isa<EmbeddingOp>(layer)) {
    for (float index : values)
      ++rowCounts[std::min(static_cast<size_t>(index), rowCounts.size() - 1)];
    return;
  }

  channels.add(values);
  auto conv = dyn_cast<ConvOp>(*layer);
  Extents low =
      conv && conv.getLowAttr() ? sizes(conv.getLowAttr().getValue()) : Extents(result.size());
  Floats row(rowSums.size());
  // One row at random from each of equal stretches.
  for (int64_t stretch = 0, count = std::min(rows, rowsPerSample); stretch < count; ++stretch) {
    int64_t first = stretch * rows / count;
    int64_t position = first + random.below((stretch + 1) * rows / count - first);
    if (conv)
      readWindow(input, result, low, position, row);
    else
      std::ranges::copy(values.subspan(position * row.size(), row.size()), row.begin());
    if (!allFinite(row))
      continue;
    std::ranges::transform(rowSums, row, rowSums.begin(), std::plus());
    ++summedRows;
    if (covariance)
      covariance->add(row, pool);
  }
}
