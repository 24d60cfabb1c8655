//===- Resampling.h - Resizing and transposed convolution -----------------===//

#pragma once

#include "itc/Frontend/Operations.h"

namespace itc::frontend {

/// How `resize` computes an entry. The terms are those of ONNX's `Resize`.
struct Resampling {
  enum class Filter : uint8_t { Nearest, Linear, Cubic };
  /// Where an entry of the result lies in the input.
  enum class Coordinates : uint8_t {
    HalfPixel,
    HalfPixelSymmetric,
    /// As `HalfPixel`, but a lone entry lies at 0.
    PyTorchHalfPixel,
    /// Half an entry after `HalfPixel`.
    HalfPixelForNearest,
    AlignCorners,
    Asymmetric,
    CropAndResize
  };
  enum class Rounding : uint8_t { HalfDown, HalfUp, Floor, Ceil };

  Filter filter = Filter::Nearest;
  Coordinates coordinates = Coordinates::HalfPixel;
  /// For `Nearest`.
  Rounding rounding = Rounding::HalfDown;
  double cubicCoefficient = -0.75;
  /// Whether the filter widens where an axis shrinks.
  bool antialias = false;
  /// Whether taps outside the input are dropped, rather than moved to its edge.
  bool excludesOutside = false;
  /// For `CropAndResize`: the value outside the input.
  double extrapolation = 0;
  /// Whether positions are multiplied by the scale's reciprocal, as in PyTorch, rather
  /// than divided by the scale. The two round differently, which `Nearest` can show.
  bool usesReciprocal = false;
};

struct ResizedAxis {
  int64_t axis;
  Dim length;
  /// By default, `length` over the input's extent.
  std::optional<double> scale = {};
  /// For `CropAndResize`: scalars, as shares of the axis. Null means all of it.
  Expr start = {}, end = {};
};

Expr resize(Expr x, const std::vector<ResizedAxis> &axes, const Resampling &how);

/// The filter is `[C, O / groups, kernel...]`, and `bias` may be null. The window's `low`
/// and `high` are cut from the full result, and extend it if they are negative. Its
/// padding must be `Explicit`.
Expr convolveTransposed(Expr x, Expr filter, Expr bias, const Window &window, int64_t groups);

} // namespace itc::frontend
