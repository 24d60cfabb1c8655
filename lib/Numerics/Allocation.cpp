//===- Allocation.cpp - Reverse water-filling over layers -----------------===//

#include "itc/Numerics/Allocation.h"

#include "itc/Numerics/Basics.h"
#include "itc/Support/Error.h"
#include "itc/Support/Trellis.h"

#include <numeric>
#include <tuple>
#include <utility>

using namespace itc;

double itc::idealBits(double idm, double level) { return 0.5 * std::log2(idm / level) + 0.25; }

const char *itc::importanceOf(double bits) {
  return bits >= 6 ? "critical" : bits >= 4 ? "important" : bits >= 2.5 ? "moderate" : "redundant";
}

/// Floats, with what the coder makes of their exponents.
static Precision floats(const LayerFacts &layer, int bits, std::string reason) {
  constexpr double halfNoise = 4e-8;
  return {bits,
          {},
          32,
          std::move(reason),
          bits == 16 ? 13.7 : 26.5,
          bits == 16 ? layer.sensitivity * halfNoise : 0};
}

/// Integers, with the predictions for rounding at `step`.
static Precision integers(const LayerFacts &layer, int bits, double step, std::string reason) {
  double coarseness = layer.deviation > 0 ? square(step / layer.deviation) : 1;
  double storedBits =
      0.5 * std::log2(1 + 2 * std::numbers::pi * std::numbers::e * layer.entropy / coarseness);
  return {bits,
          {},
          32,
          std::move(reason),
          std::min<double>(storedBits, bits),
          layer.sensitivity * coarseness / 12 / (1 + layer.redundancy)};
}

static Precision waterFilled(const LayerFacts &layer, double level,
                             const AllocationPolicy &policy) {
  if (policy.fillsBytes)
    return integers(layer, 8, layer.finestStep, "8 bits, for want of data");
  // The step, over the deviation, at which the coder takes `idealBits`.
  double ratio = std::sqrt(12 * layer.entropy * level / layer.idm);
  // Past the weights' own deviation, rounding is no longer noise: it erases the layer.
  // Steps grow slowly from there, so that other layers give up their bits first.
  constexpr double knee = 1.15, coarsest = 4;
  double step = layer.deviation *
                (ratio > knee ? std::min(knee * std::pow(ratio / knee, 0.25), coarsest) : ratio);
  const char *reason = ratio > knee ? "held near 2 bits, though its IDM asks for fewer"
                       : step < layer.finestStep
                           ? "all that 8 bits hold, though its IDM asks for more"
                           : "as its IDM asks";
  Precision precision = integers(layer, 8, std::max(step, layer.finestStep), reason);
  precision.step = std::max(step, 1e-30);
  return precision;
}

/// The precisions that a layer may take. If one is integer, it is the first.
static std::vector<Precision> candidatesOf(const LayerFacts &layer, double level,
                                           const AllocationPolicy &policy) {
  int pinned = layer.pinnedBits.value_or(0);
  if (pinned == 32)
    return {floats(layer, 32, "pinned")};
  if (!layer.isFinite)
    return {floats(layer, 32, "some weights are not finite")};
  if (pinned == 16)
    return {layer.fitsHalf ? floats(layer, 16, "pinned")
                           : floats(layer, 32, "its weights are outside the range of float16")};
  if (pinned > 0)
    return {integers(layer, pinned, std::ldexp(layer.finestStep, 8 - pinned), "pinned")};
  if (!std::isfinite(layer.sensitivity))
    return {floats(layer, 32, "a little noise makes the model's outputs infinite or NaN")};
  if (!(layer.idm > 0) || layer.deviation == 0)
    return {integers(layer, 8, layer.finestStep, "no sample shows its effect, so it keeps 8 bits")};
  std::vector candidates{waterFilled(layer, level, policy),
                         floats(layer, 32, "narrower weights cannot meet its share of the error")};
  if (layer.fitsHalf)
    candidates.push_back(floats(layer, 16, "8 bits cannot meet its share of the error"));
  return candidates;
}

/// The error, and what the bits could save elsewhere: at the optimum each saves the same.
static double costOf(const LayerFacts &layer, const Precision &choice, double level) {
  return choice.error + 2 * std::numbers::ln2 * level * layer.size * choice.storedBits;
}

namespace {
/// A faster precision for a layer, and what it costs beside the most accurate one.
struct Shortcut {
  size_t layer;
  Precision precision;
  double cost;
  /// The cost for each unit of time that it saves over the layer's next slower choice.
  double price;
};
} // namespace

/// The time of a multiplication on floats and on 16-bit activations, against that on bytes.
static constexpr double floatTime = 4, wordTime = 2.3;

/// The time of a multiplication on bytes, by the mean magnitude of its weights. With AVX2 it rises
/// with that until runs are too short to pay, at one and a half times its least. That holds on
/// perhaps half of the processors that a model meets.
static double byteTime(double magnitude) { return (1 + std::min(1 + magnitude / 65, 1.5)) / 2.25; }

/// Adds the widths under 8 bits as further steps from `bytes`, the layer's shortcut to bytes.
static void addNarrowWidths(std::vector<Shortcut> &shortcuts, const LayerFacts &layer,
                            const Shortcut &bytes, double level) {
  // Fewer bits have long runs already, and a budget that tight has no error to spare.
  constexpr double leastStoredBits = 4.5;
  if (!layer.gainsFromRuns || !bytes.precision.step || bytes.precision.storedBits < leastStoredBits)
    return;
  auto magnitudeOf = [](const Precision &choice) { return 0.2 * std::exp2(choice.storedBits); };
  // Only 8 bits go on the trellis, which saves a sixth of a bit, but needs larger integers.
  double step = std::max(*bytes.precision.step, layer.finestStep);
  bool isOnTrellis =
      layer.size >= trellis::leastWeights && step * trellis::stepRatio >= layer.finestStep;
  double time = byteTime(magnitudeOf(bytes.precision) / (isOnTrellis ? trellis::stepRatio : 1));
  Shortcut last = bytes;
  for (int bits : {7, 6}) {
    Precision narrow =
        integers(layer, bits, std::max(step, std::ldexp(layer.finestStep, 8 - bits)),
                 "narrowed, since its products are many and smaller weights are faster");
    narrow.step = step;
    narrow.activationBits = 8;
    narrow.error += layer.activationError.value_or(0);
    double saved = time - byteTime(magnitudeOf(narrow));
    narrow.storedBits += isOnTrellis ? 1.0 / 6 : 0;
    double cost = bytes.cost + costOf(layer, narrow, level) - costOf(layer, bytes.precision, level);
    if (!(saved > 0))
      continue;
    double price = std::max(last.price, (cost - last.cost) / (saved * layer.work));
    last = shortcuts.emplace_back(bytes.layer, std::move(narrow), cost, price);
    time -= saved;
  }
}

/// `integer` is the layer's precision with integer weights, which costs `weightCost` by itself.
static void addShortcuts(std::vector<Shortcut> &shortcuts, size_t index, const LayerFacts &layer,
                         Precision integer, double weightCost, double level) {
  if (integer.bits > 8 || layer.work <= 0 || !std::isfinite(layer.activationError.value_or(NAN)))
    return;
  double rounding = layer.activationError.value_or(0);
  double wordPrice = weightCost / (floatTime - wordTime), bytePrice = rounding / (wordTime - 1);
  if (layer.gainsFromWords) {
    integer.activationBits = 16;
    shortcuts.push_back({index, integer, weightCost, wordPrice / layer.work});
  }
  if (layer.needsHeadroom)
    return;
  if (!layer.gainsFromWords || bytePrice < wordPrice)
    bytePrice = (weightCost + rounding) / (floatTime - 1);
  integer.activationBits = 8;
  integer.error += rounding;
  Shortcut bytes{index, integer, weightCost + rounding, bytePrice / layer.work};
  shortcuts.push_back(bytes);
  addNarrowWidths(shortcuts, layer, bytes, level);
}

/// Takes the shortcuts that save the most time for their cost, until `allowance` is spent.
static void takeShortcuts(Plan &plan, std::vector<Shortcut> shortcuts, double allowance) {
  std::ranges::sort(shortcuts, {}, [](const Shortcut &shortcut) {
    return std::tuple(shortcut.price, shortcut.layer, shortcut.precision.activationBits,
                      -shortcut.precision.bits);
  });
  std::vector<double> spent(plan.layers.size());
  std::vector<uint8_t> triedBytes(plan.layers.size());
  for (const auto &[layer, faster, cost, price] : shortcuts) {
    Precision &precision = plan.layers[layer];
    if (std::pair(faster.activationBits, faster.bits) >=
        std::pair(precision.activationBits, precision.bits))
      continue;
    bool isFirst = faster.activationBits == 8 && !std::exchange(triedBytes[layer], 1);
    if (cost - spent[layer] < allowance) {
      allowance -= cost - std::exchange(spent[layer], cost);
      precision = faster;
    } else if (precision.bits <= 8 && isFirst) {
      precision.reason += "; 8-bit activations would add too much error";
    }
  }
}

Plan itc::planAtLevel(std::span<const LayerFacts> layers, double level,
                      const AllocationPolicy &policy) {
  std::vector<Shortcut> shortcuts;
  Plan plan;
  double allowance = 0, bits = 0, weights = 0;
  for (const LayerFacts &layer : layers) {
    auto cost = [&](const Precision &choice) { return costOf(layer, choice, level); };
    std::vector<Precision> candidates = candidatesOf(layer, level, policy);
    const Precision &best = plan.layers.emplace_back(std::ranges::min(candidates, {}, cost));
    allowance += best.error;
    bits += layer.size * best.storedBits;
    weights += layer.size;
    if (policy.speedShare > 0)
      addShortcuts(shortcuts, plan.layers.size() - 1, layer, candidates.front(),
                   cost(candidates.front()) - cost(best), level);
  }
  allowance *=
      policy.paysInBytes ? std::exp2(2 * speedBytes * bits / weights) - 1 : policy.speedShare;
  takeShortcuts(plan, std::move(shortcuts), std::max(allowance, policy.speedError));
  for (size_t layer = 0; layer < layers.size(); ++layer) {
    plan.bytes += layers[layer].size * plan.layers[layer].storedBits / 8;
    plan.error += plan.layers[layer].error;
  }
  return plan;
}

std::pair<double, double> itc::findLevel(const std::function<bool(double)> &isPast) {
  double low = lowestLevel, high = highestLevel;
  while (high > low * 1.0001) {
    double middle = std::sqrt(low * high);
    (isPast(middle) ? high : low) = middle;
  }
  return {low, high};
}
