//===- Resampling.cpp - ATen's interpolation ------------------------------===//

#include "itc/Frontend/Resampling.h"

#include "Rules.h"
#include "itc/Frontend/Sampling.h"

namespace itc::frontend::torch {

using Coordinates = Resampling::Coordinates;
using Filter = Resampling::Filter;

/// A scale for each axis, or none. Only the overload `vec` has them as a list.
static std::vector<double> scalesOf(Node &node) {
  std::vector<double> scales = node.numbers("scale_factors");
  for (Node::Name name : {"scales", "scales_d", "scales_h", "scales_w"})
    llvm::append_range(scales, node.numbers(name));
  return scales;
}

static Dim scaledExtent(const Dim &extent, double scale) {
  std::optional<std::pair<Dim, Dim>> fraction = asFraction(scale);
  if (fraction)
    return floorDiv(extent * fraction->first, fraction->second);
  double scaled = static_cast<double>(extent.constant().value_or(-1)) * scale;
  if (std::isnan(scaled) || scaled < 0 || scaled > std::numeric_limits<int32_t>::max())
    fail("scaling the extent ", extent, " by ", scale, " is not supported; give the size instead");
  return static_cast<int64_t>(scaled);
}

static Expr upsample(Node &node, Resampling how) {
  Expr x = (node.has("input") ? node["input"] : node.self()).expectRankAtLeast(3);
  size_t rank = x.rank() - 2;
  Shape lengths = node.sizes("output_size");
  std::vector<double> scales = scalesOf(node);
  if ((lengths.empty() ? scales.size() : lengths.size()) != rank ||
      (!scales.empty() && scales.size() != rank))
    fail("expected a size or a scale for each of ", rank, " axes");
  if (node.flag("align_corners")) {
    if (how.antialias)
      fail("antialiasing with aligned corners is not supported");
    how.coordinates = Coordinates::AlignCorners;
  }

  std::vector<ResizedAxis> axes;
  for (int64_t axis : hir::axisRange(0, x.rank() - 2)) {
    const Dim &extent = x.dim(2 + axis);
    axes.push_back(
        {2 + axis, lengths.empty() ? scaledExtent(extent, scales[axis]) : lengths[axis]});
    // PyTorch copies an axis whose extent stays, whatever the scale.
    if (!scales.empty() && axes.back().length != extent)
      axes.back().scale = scales[axis];
  }
  return resize(x, axes, how);
}

static Expr gridSampler(Node &node) {
  auto pick = [&]<typename T>(Node::Name name, std::array<T, 3> options) {
    int64_t index = node.integer(name);
    if (index < 0 || index >= std::ssize(options))
      fail("expected '", name, "' to be 0, 1 or 2, but found ", index);
    return options[index];
  };
  using enum Interpolation;
  return sampleGrid(
      node["input"], node["grid"], pick("interpolation_mode", std::array{Linear, Nearest, Cubic}),
      pick("padding_mode", std::array{PadMode::Constant, PadMode::Edge, PadMode::Reflect}),
      node.flag("align_corners"));
}

static Expr affineGrid(Node &node) {
  Shape shape = node.sizes("size");
  if (shape.size() < 3)
    fail("expected the size of a batch of images, but found ", bracketed(shape));
  return transformGrid(node["theta"], {shape.begin() + 2, shape.end()}, node.flag("align_corners"));
}

void addResamplingRules(Rules &rules) {
  auto add = [&](llvm::StringRef names, Resampling how) {
    how.rounding = Resampling::Rounding::Floor;
    how.usesReciprocal = true;
    how.excludesOutside = how.antialias;
    rules.add(names, [how](Node &node) { return upsample(node, how); });
  };
  add("upsample_nearest1d upsample_nearest2d upsample_nearest3d",
      {.coordinates = Coordinates::Asymmetric});
  add("_upsample_nearest_exact1d _upsample_nearest_exact2d _upsample_nearest_exact3d",
      {.coordinates = Coordinates::HalfPixelForNearest});
  add("upsample_linear1d upsample_bilinear2d upsample_trilinear3d", {.filter = Filter::Linear});
  add("upsample_bicubic2d", {.filter = Filter::Cubic});
  add("_upsample_bilinear2d_aa", {.filter = Filter::Linear, .antialias = true});
  add("_upsample_bicubic2d_aa",
      {.filter = Filter::Cubic, .cubicCoefficient = -0.5, .antialias = true});
  rules.add("grid_sampler grid_sampler_2d grid_sampler_3d", gridSampler);
  rules.add("affine_grid_generator", affineGrid);
}

} // namespace itc::frontend::torch
