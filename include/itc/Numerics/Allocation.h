//===- Allocation.h - Reverse water-filling over layers -------------------===//
//
// Errors here are those that add over layers: KL, or squared relative error. At a given
// *level*, each weight of the model contributes that much error, which is the split that
// costs the fewest bits.
//
//===----------------------------------------------------------------------===//

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace itc {

/// What the analyses know of a weight. See `mir.weight`.
struct LayerFacts {

  double size = 1;
  double entropy = 1, deviation = 1, finestStep = 0;
  double sensitivity = 0, redundancy = 0, idm = 0;
  /// Absent where activations must stay float.
  std::optional<double> activationError;
  double work = 0;
  /// Whether two passes over bytes are faster than one over floats, as they are in a tile.
  bool gainsFromWords = true;
  /// Whether smaller integers are faster, as they are in AVX2's tile of several rows.
  bool gainsFromRuns = false;
  /// Whether inputs must have room to outgrow their calibrated range, which bytes cannot spare.
  bool needsHeadroom = false;
  std::optional<int> pinnedBits;
  /// Whether integers and float16 can hold the weights at all.
  bool isFinite = true, fitsHalf = true;
};

struct Precision {
  int bits = 32;
  std::optional<double> step;
  int activationBits = 32;
  std::string reason;
  /// Predictions.
  double storedBits = 0, error = 0;
};

struct Plan {
  std::vector<Precision> layers;
  double bytes = 0, error = 0;
};

/// The share of more bytes that speed may cost under an error budget.
inline constexpr double speedBytes = 0.05;

struct AllocationPolicy {
  /// The share of the most accurate plan's error that may be added to run in integers.
  double speedShare = 0.25;
  /// An error that may be added for that in any case.
  double speedError = 0;
  /// Whether the error is fixed, so that speed costs bytes.
  bool paysInBytes = false;
  /// Whether integers must fill 8 bits, because nothing shows that fewer are safe.
  bool fillsBytes = false;
};

/// Levels outside these change no plan that floats can express.
inline constexpr double lowestLevel = 1e-30, highestLevel = 1e10;

Plan planAtLevel(std::span<const LayerFacts> layers, double level, const AllocationPolicy &policy);

/// The levels just below and just above where `isPast`, false for low levels and true for high
/// ones, turns. Plans jump where a layer changes its type, so the side matters.
std::pair<double, double> findLevel(const std::function<bool(double level)> &isPast);

/// The bits that the IDM asks for at a level, and the class that they put a layer in.
double idealBits(double idm, double level);
const char *importanceOf(double idealBits);

} // namespace itc
