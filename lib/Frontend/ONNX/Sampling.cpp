//===- Sampling.cpp - ONNX's operators that sample at computed points -----===//

#include "itc/Frontend/Sampling.h"

#include "Common.h"

namespace itc::frontend::onnx {

static Expr gridSample(Node &node) {
  auto interpolation = node.choice<Interpolation>("mode", {{"linear", Interpolation::Linear},
                                                           {"bilinear", Interpolation::Linear},
                                                           {"nearest", Interpolation::Nearest},
                                                           {"cubic", Interpolation::Cubic},
                                                           {"bicubic", Interpolation::Cubic}});
  auto padding = node.choice<PadMode>(
      "padding_mode",
      {{"zeros", PadMode::Constant}, {"border", PadMode::Edge}, {"reflection", PadMode::Reflect}});
  return sampleGrid(node[0], node[1], interpolation, padding, node.flag("align_corners"));
}

static Expr affineGrid(Node &node) {
  Shape size = node[1].asSizes();
  if (size.size() < 3)
    fail("expected a size of 3 extents or more, but found ", bracketed(size));
  return transformGrid(node[0], {size.begin() + 2, size.end()}, node.flag("align_corners"));
}

/// Works on `[regions, channels, samples down, samples across, height, width]`.
static Expr roiAlign(Node &node, bool centersPixels) {
  GraphBuilder &graph = node.graph();
  Expr x = expectRank(node[0], 4);
  int64_t samples = node.integer("sampling_ratio", 0);
  if (samples < 1)
    fail("a sampling_ratio that adapts to each region is not supported");
  auto perRegion = [](Expr values) { return unsqueeze(values, {1, 2, 3, 4, 5}); };
  Expr boxes = conform(node[1], {node[2].dim(0), 4}) * node.number("spatial_scale", 1) -
               (centersPixels ? 0.5 : 0);

  auto tapsAlong = [&](int64_t axis, int64_t bins) {
    graph.requireNonNegative(bins);
    Expr start = perRegion(take(boxes, graph.size(1 - axis), 1));
    Expr length = perRegion(take(boxes, graph.size(3 - axis), 1)) - start;
    Expr steps = graph.iota(6, 4 + axis, bins) * Dim(samples) + graph.iota(6, 2 + axis, samples);
    Expr positions = start + (convert(steps, ElementType::F32) + 0.5) *
                                 (centersPixels ? length : maximum(length, 1)) /
                                 (Dim(bins) * samples);
    const Dim &extent = x.dim(2 + axis);
    Taps taps =
        tapsAt(clamp(positions, 0, extent - 1), extent, Interpolation::Linear, Border::Repeat);
    for (Tap &tap : taps)
      tap.weight = where(less(positions, -1) | greater(positions, extent), 0, tap.weight);
    return taps;
  };
  bool averages = node.choice<bool>("mode", {{"avg", true}, {"max", false}});
  Expr values = sample(x, {perRegion(node[2]), graph.iota(6, 1, x.dim(1))},
                       {tapsAlong(0, node.integer("output_height", 1)),
                        tapsAlong(1, node.integer("output_width", 1))},
                       averages ? BinaryKind::Add : BinaryKind::Max);
  return squeeze(averages ? mean(values, {2, 3}) : reduce(ReduceKind::Max, values, {2, 3}), {2, 3});
}

/// Samples `[N, offset groups, channels, taps, result...]`, and convolves that point by point.
static Expr deformConv(Node &node) {
  GraphBuilder &graph = node.graph();
  Expr x = node[0], filter = node[1];
  Window window = readFilterWindow(node, filter);
  Shape result = windowCounts(x, window);
  int64_t axes = std::ssize(result), rank = 4 + axes;
  Dim groups = node.integer("offset_group", 1), tapCount = elementCount(window.size);
  auto overResult = [&](Shape shape) {
    llvm::append_range(shape, result);
    return shape;
  };
  Expr offsets = reshape(node[2], overResult({x.dim(0), groups, 1, tapCount, axes}));

  std::vector<Taps> taps;
  Extents tapStrides = denseStrides(window.size);
  for (int64_t axis : hir::axisRange(0, axes)) {
    Expr tap = binary(BinaryKind::Rem, graph.iota(rank, 3, tapCount) / Dim(tapStrides[axis]),
                      Dim(window.size[axis]));
    Expr regular = graph.iota(rank, 4 + axis, result[axis]) * Dim(window.strides[axis]) +
                   tap * Dim(window.dilations[axis]) - window.low[axis];
    taps.push_back(tapsAt(convert(regular, ElementType::F32) + take(offsets, graph.size(axis), 4),
                          x.dim(2 + axis), Interpolation::Linear, Border::Zeros));
  }
  Dim share = floorDiv(x.dim(1), groups);
  Expr channels = graph.iota(rank, 1, groups) * share + graph.iota(rank, 2, share);
  Expr columns = sample(x, {graph.iota(rank, 0, x.dim(0)), channels}, taps);
  if (Expr mask = node.optional(4))
    columns = columns * reshape(mask, overResult({x.dim(0), groups, 1, tapCount}));

  Extents ones(axes, 1);
  Shape none(axes, 0);
  return convolve(reshape(columns, overResult({x.dim(0), x.dim(1) * tapCount})),
                  unsqueeze(flattenFrom(filter, 1), hir::axisRange(2, 2 + axes)), node.optional(3),
                  {.size = ones, .strides = ones, .dilations = ones, .low = none, .high = none},
                  node.integer("group", 1));
}

void addSamplingRules(Rules &rules) {
  rules.add("GridSample", 16, gridSample);
  rules.add("AffineGrid", 20, affineGrid);
  rules.add("RoiAlign", 10, [](Node &node) { return roiAlign(node, /*centersPixels=*/false); });
  rules.add("RoiAlign", 16, [](Node &node) {
    return roiAlign(node, node.choice<bool>("coordinate_transformation_mode",
                                            {{"half_pixel", true}, {"output_half_pixel", false}}));
  });
  rules.add("DeformConv", 19, deformConv);
}

} // namespace itc::frontend::onnx
