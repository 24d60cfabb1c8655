//===- Resampling.cpp - Resizing and transposed convolution ---------------===//

#include "itc/Frontend/Resampling.h"

#include "itc/Frontend/Sampling.h"

#include "itc/Support/Error.h"

#include <cmath>

namespace itc::frontend {

using Coordinates = Resampling::Coordinates;

namespace {

/// Where the entries of one resized axis come from.
class AxisSampler {
public:
  AxisSampler(Expr x, const ResizedAxis &target, const Resampling &how)
      : graph(x.graph()), extent(x.dim(target.axis)), target(target), how(how) {}

  bool changesNothing() const {
    return target.length == extent && target.scale.value_or(1) == 1 && !target.start &&
           !target.end && how.coordinates != Coordinates::HalfPixelForNearest;
  }
  /// `[length]`: whether an entry lies outside the input.
  Expr isOutside() const { return less(positions(), 0) | greater(positions(), extent - 1); }
  /// `[length]`.
  Expr nearest() const;
  /// The indices and the weights of a `hir.resize`.
  std::pair<Expr, Expr> taps() const;

private:
  Expr number(const Dim &size) const { return convert(graph.size(size), ElementType::F32); }
  Expr scale() const {
    return target.scale ? graph.scalar(*target.scale) : number(target.length) / extent;
  }
  Expr exactLength() const { return target.scale ? scale() * extent : number(target.length); }
  Expr toInput(Expr distance) const;
  Expr positions() const;
  Expr toIndex(Expr place) const { return clamp(convert(place, ElementType::I64), 0, extent - 1); }

  GraphBuilder &graph;
  Dim extent;
  const ResizedAxis &target;
  const Resampling &how;
};

} // namespace

Expr AxisSampler::toInput(Expr distance) const {
  if (!how.usesReciprocal)
    return distance / scale();
  return distance *
         (target.scale ? graph.scalar(1 / *target.scale) : number(extent) / target.length);
}

Expr AxisSampler::positions() const {
  Expr index = convert(graph.iota(1, 0, target.length), ElementType::F32);
  Expr isLone = equal(number(target.length), 1);
  Expr steps = number(target.length) - 1;
  switch (how.coordinates) {
  case Coordinates::HalfPixel:
    return toInput(index + 0.5) - 0.5;
  case Coordinates::HalfPixelSymmetric:
    return number(extent) / 2 * (1 - target.length / exactLength()) + toInput(index + 0.5) - 0.5;
  case Coordinates::PyTorchHalfPixel:
    return where(isLone, 0, toInput(index + 0.5) - 0.5);
  case Coordinates::HalfPixelForNearest:
    return toInput(index + 0.5);
  case Coordinates::AlignCorners:
    return where(isLone, 0, index * (extent - 1) / steps);
  case Coordinates::Asymmetric:
    return toInput(index);
  case Coordinates::CropAndResize: {
    Expr start = target.start ? target.start : graph.scalar(0);
    Expr span = ((target.end ? target.end : graph.scalar(1)) - start) * (extent - 1);
    return start * (extent - 1) + where(isLone, span / 2, index * span / steps);
  }
  }
  llvm_unreachable("unknown coordinates");
}

Expr AxisSampler::nearest() const {
  using Rounding = Resampling::Rounding;
  Expr place = positions();
  if (how.rounding == Rounding::HalfDown || how.rounding == Rounding::HalfUp)
    place = place + (how.rounding == Rounding::HalfUp ? 0.5 : -0.5);
  bool floors = how.rounding == Rounding::Floor || how.rounding == Rounding::HalfUp;
  return toIndex(unary(floors ? UnaryKind::Floor : UnaryKind::Ceil, place));
}

std::pair<Expr, Expr> AxisSampler::taps() const {
  bool isCubic = how.filter == Resampling::Filter::Cubic;
  int64_t radius = isCubic ? 2 : 1;
  Dim reach = radius;
  if (how.antialias && target.scale)
    reach =
        static_cast<int64_t>(std::ceil(static_cast<double>(radius) / std::min(*target.scale, 1.0)));
  else if (how.antialias)
    reach = max(ceilDiv(extent * radius, max(target.length, 1)), radius);

  Expr center = unsqueeze(positions(), {1});
  Expr place = unary(UnaryKind::Floor, center) +
               convert(graph.iota(2, 1, reach * 2) - (reach - 1), ElementType::F32);
  Expr distance = abs(place - center);
  if (how.antialias)
    distance = distance * minimum(scale(), 1);
  Expr weights = isCubic ? cubicWeight(distance, how.cubicCoefficient) : maximum(1 - distance, 0);
  if (how.excludesOutside)
    weights = where(less(place, 0) | greater(place, extent - 1), 0, weights);
  if (how.antialias || how.excludesOutside)
    weights = weights / sum(weights, {1});
  return {toIndex(place), weights};
}

Expr resize(Expr x, const std::vector<ResizedAxis> &axes, const Resampling &how) {
  bool picks = how.filter == Resampling::Filter::Nearest;
  Expr result = picks ? x : convert(x, ElementType::F32), isOutside;
  // One gather picks along all axes at once.
  std::vector<Expr> picked;
  for (int64_t axis : hir::axisRange(0, x.rank()))
    picked.push_back(indicesAlong(x, axis));

  for (const ResizedAxis &target : llvm::reverse(axes)) {
    constexpr double leastScale = 1e-9;
    if (double scale = target.scale.value_or(1); std::isnan(scale) || scale < leastScale)
      fail("expected a positive scale, but found ", scale);
    x.graph().requireNonNegative(target.length);
    AxisSampler sampler(x, target, how);
    if (sampler.changesNothing())
      continue;
    int64_t axis = x.axis(target.axis);
    Shape aligned = hir::shapeAlong(x.rank(), axis, target.length);
    if (picks) {
      picked[axis] = reshape(sampler.nearest(), aligned);
    } else {
      auto [indices, weights] = sampler.taps();
      auto type = hir::typeOf(result.value());
      result = x.with(x.emit().create<hir::ResizeOp>(
          type.withShape(hir::withExtent(result.shape(), axis, target.length)), result.value(),
          indices.value(), weights.value(), axis));
    }
    if (how.coordinates == Coordinates::CropAndResize) {
      Expr outside = reshape(sampler.isOutside(), aligned);
      isOutside = isOutside ? isOutside | outside : outside;
    }
  }
  result = picks ? gather(x, picked) : convert(result, x.type());
  return isOutside ? where(isOutside, how.extrapolation, result) : result;
}

Expr convolveTransposed(Expr x, Expr filter, Expr bias, const Window &window, int64_t groups) {
  assert(window.padding == Window::Padding::Explicit);
  size_t rank = x.expectRankAtLeast(3).rank() - 2;
  for (size_t count : {filter.expectRankAtLeast(2).shape().size() - 2, window.strides.size(),
                       window.dilations.size(), window.low.size(), window.high.size()})
    if (count != rank)
      fail("expected a window over ", rank, " axes, but found one over ", count);
  if (!window.size.empty() && toShape(window.size) != filter.dimsFrom(2))
    fail("expected the window ", bracketed(filter.dimsFrom(2)), ", but found ",
         bracketed(window.size));

  x = conform(x, hir::withExtent(x.shape(), 1, filter.dim(0)));
  Shape shape{x.dim(0), filter.dim(1) * groups};
  for (size_t axis = 0; axis < rank; ++axis) {
    Dim full = (x.shape()[2 + axis] - 1) * window.strides[axis] +
               (filter.shape()[2 + axis] - 1) * window.dilations[axis] + 1;
    shape.push_back(full - window.low[axis] - window.high[axis]);
    x.graph().requireNonNegative(shape.back());
  }
  return x.with(x.emit().create<hir::ConvTransposeOp>(
      hir::typeOf(x.value()).withShape(shape), x.value(), filter.value(), bias.value(),
      window.strides, window.dilations, window.low, groups, x.graph().newLayerName()));
}

} // namespace itc::frontend
