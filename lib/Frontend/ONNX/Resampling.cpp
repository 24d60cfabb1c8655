//===- Resampling.cpp - ONNX's resizing and transposed convolution --------===//

#include "itc/Frontend/Resampling.h"

#include "Common.h"

namespace itc::frontend::onnx {

using Coordinates = Resampling::Coordinates;

/// An input, or null if it is absent or empty, as an unused one of `Resize` may be.
static Expr nonEmpty(Node &node, size_t index) {
  Expr input = node.optional(index);
  return input && product(input.shape()) != 0 ? input : Expr();
}

static std::vector<float> scalesIn(Expr scales) {
  if (std::optional<Tensor> known = hir::expandConstant(scales.value()))
    return known->toVector<float>();
  fail("expected scales that are known at compile time");
}

/// `extent * scale`, rounded down. The scale stands for the simplest fraction that rounds to it.
static Dim scaledLength(const Dim &extent, float scale) {
  constexpr float limit = 1 << 20;
  if (std::isnan(scale) || scale < 1 / limit || scale > limit)
    fail("expected a positive scale of at most ", limit, ", but found ", scale);
  for (int64_t denominator = 1;; denominator += denominator < 1024 ? 1 : denominator) {
    auto parts = static_cast<double>(denominator);
    double numerator = std::round(scale * parts);
    if (static_cast<float>(numerator / parts) == scale)
      return floorDiv(extent * static_cast<int64_t>(numerator), denominator);
  }
}

static std::vector<ResizedAxis> byScales(Expr x, const Extents &axes,
                                         const std::vector<float> &scales) {
  if (scales.size() != axes.size())
    fail("expected ", axes.size(), " scales, but found ", bracketed(scales));
  std::vector<ResizedAxis> targets;
  for (auto [axis, scale] : llvm::zip_equal(axes, scales))
    targets.push_back({axis, scaledLength(x.dim(axis), scale), scale});
  return targets;
}

/// Gives all axes the least of their scales, or the greatest.
static void keepAspectRatio(Expr x, std::vector<ResizedAxis> &targets, bool takesLeast) {
  auto known = [](const Dim &size) {
    if (size.constant().value_or(0) < 1)
      fail("keep_aspect_ratio_policy is not supported for the extent ", size);
    return static_cast<double>(*size.constant());
  };
  auto scales = llvm::map_to_vector(targets, [&](const ResizedAxis &target) {
    return known(target.length) / known(x.dim(target.axis));
  });
  double scale = takesLeast ? std::ranges::min(scales) : std::ranges::max(scales);
  for (ResizedAxis &target : targets)
    target = {target.axis, std::llround(scale * known(x.dim(target.axis))), scale};
}

static std::vector<ResizedAxis> readTargets(Node &node) {
  Expr x = node[0];
  Extents axes = node.find<Extents>("axes").value_or(hir::axisRange(0, x.rank()));
  normalizeAxes(axes, x.rank());
  auto takesLeast = node.choice<std::optional<bool>>(
      "keep_aspect_ratio_policy",
      {{"stretch", std::nullopt}, {"not_larger", true}, {"not_smaller", false}});
  if (!nonEmpty(node, 3))
    return byScales(x, axes, scalesIn(node[2]));

  Shape sizes = node[3].asSizes();
  if (sizes.size() != axes.size())
    fail("expected ", axes.size(), " sizes, but found ", bracketed(sizes));
  std::vector<ResizedAxis> targets;
  for (auto [axis, size] : llvm::zip_equal(axes, sizes))
    targets.push_back({axis, size});
  if (takesLeast)
    keepAspectRatio(x, targets, *takesLeast);
  return targets;
}

static Resampling::Filter readFilter(Node &node) {
  using Filter = Resampling::Filter;
  return node.choice<Filter>("mode", {{"nearest", Filter::Nearest},
                                      {"linear", Filter::Linear},
                                      {"bilinear", Filter::Linear},
                                      {"cubic", Filter::Cubic}});
}

static Expr resizeRule(Node &node) {
  using Rounding = Resampling::Rounding;
  Resampling how{
      .filter = readFilter(node),
      .coordinates =
          node.choice<Coordinates>("coordinate_transformation_mode",
                                   {{"half_pixel", Coordinates::HalfPixel},
                                    {"half_pixel_symmetric", Coordinates::HalfPixelSymmetric},
                                    {"pytorch_half_pixel", Coordinates::PyTorchHalfPixel},
                                    {"tf_half_pixel_for_nn", Coordinates::HalfPixelForNearest},
                                    {"align_corners", Coordinates::AlignCorners},
                                    {"asymmetric", Coordinates::Asymmetric},
                                    {"tf_crop_and_resize", Coordinates::CropAndResize}}),
      .rounding = node.choice<Rounding>("nearest_mode", {{"round_prefer_floor", Rounding::HalfDown},
                                                         {"round_prefer_ceil", Rounding::HalfUp},
                                                         {"floor", Rounding::Floor},
                                                         {"ceil", Rounding::Ceil}}),
      .cubicCoefficient = node.number("cubic_coeff_a", -0.75),
      .antialias = node.flag("antialias"),
      .excludesOutside = node.flag("exclude_outside"),
      .extrapolation = node.number("extrapolation_value", 0)};
  std::vector<ResizedAxis> targets = readTargets(node);
  if (how.coordinates == Coordinates::CropAndResize) {
    Expr corners = reshape(node[1], {2, std::ssize(targets)});
    for (int64_t index : hir::axisRange(0, std::ssize(targets))) {
      Expr ends = take(corners, node.graph().size(index), 1);
      targets[index].start = take(ends, node.graph().size(0), 0);
      targets[index].end = take(ends, node.graph().size(1), 0);
    }
  }
  return resize(node[0], targets, how);
}

/// Before opset 11, the nearest entry is the one before where an axis grows, and else after.
static Expr upsample(Node &node, const std::vector<float> &scales) {
  Expr x = node[0];
  std::vector<ResizedAxis> growing, shrinking;
  for (const ResizedAxis &target : byScales(x, hir::axisRange(0, x.rank()), scales))
    (target.scale < 1 ? shrinking : growing).push_back(target);
  Resampling how{.filter = readFilter(node),
                 .coordinates = Coordinates::Asymmetric,
                 .rounding = Resampling::Rounding::Ceil};
  if (!shrinking.empty())
    x = resize(x, shrinking, how);
  how.rounding = Resampling::Rounding::Floor;
  return resize(x, growing, how);
}

static Expr convTranspose(Node &node) {
  Expr x = node[0];
  Window window = readFilterWindow(node, node[1]);
  size_t rank = window.size.size();
  Extents extra = node.find<Extents>("output_padding").value_or(Extents(rank, 0));
  std::optional<Extents> wanted = node.find<Extents>("output_shape");
  if (extra.size() != rank || window.strides.size() != rank || window.dilations.size() != rank ||
      (wanted && wanted->size() < rank))
    fail("expected strides, dilations, output_padding and output_shape for ", rank, " axes");

  for (int64_t axis : hir::axisRange(0, std::ssize(extra))) {
    Dim &low = window.low[axis], &high = window.high[axis];
    if (wanted || window.padding != Window::Padding::Explicit) {
      const Dim &extent = x.dim(2 + axis);
      Dim full = (extent - 1) * window.strides[axis] + extra[axis] +
                 Dim(window.size[axis] - 1) * window.dilations[axis] + 1;
      Dim excess =
          full - (wanted ? std::span(*wanted).last(rank)[axis] : extent * window.strides[axis]);
      Dim cut = max(excess, 0);
      low = window.padding == Window::Padding::SameAfter ? floorDiv(cut, 2) : ceilDiv(cut, 2);
      high = excess - low;
    }
    high = high - extra[axis];
  }
  window.padding = Window::Padding::Explicit;
  return convolveTransposed(x, node[1], node.optional(2), window, node.integer("group", 1));
}

void addResamplingRules(Rules &rules) {
  auto byInput = [](Node &node) { return upsample(node, scalesIn(node[1])); };
  rules.add("Upsample", 7,
            [](Node &node) { return upsample(node, node.get<std::vector<float>>("scales")); });
  rules.add("Upsample", 9, byInput);
  rules.add("Resize", 10, byInput);
  rules.add("Resize", 11, resizeRule);
  rules.add("ConvTranspose", 1, convTranspose);
}

} // namespace itc::frontend::onnx
