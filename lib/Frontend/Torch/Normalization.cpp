//===- Normalization.cpp - ATen's normalizations --------------------------===//
//
// The statistics that the `native_` forms also return serve gradients only, and
// are left out.
//
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "itc/Frontend/Formulas.h"

namespace itc::frontend::torch {

static float epsilonOf(Node &node, double fallback = 1e-5) {
  node.ignore({"cudnn_enable", "cudnn_enabled", "momentum"});
  return static_cast<float>(node.number("eps", fallback));
}

static Expr scaleAndShiftChannels(Node &node, Expr x) {
  if (node.has("weight"))
    x = x * perChannel(node["weight"], x);
  return node.has("bias") ? x + perChannel(node["bias"], x) : x;
}

static Expr normalizeByRunningStatistics(Node &node) {
  Expr x = node["input"], deviation = sqrt(node["running_var"] + epsilonOf(node));
  Expr scale = node.has("weight") ? node["weight"] / deviation : 1 / deviation;
  Expr shift = node["running_mean"] * scale;
  return x * perChannel(scale, x) + perChannel(node.has("bias") ? node["bias"] - shift : -shift, x);
}

/// Without running statistics, a norm uses those of its input even after `eval()`.
static bool usesOwnStatistics(Node &node, Node::Name flag) {
  if (node.flag(flag) && node.has("running_mean"))
    fail("training mode is not supported; call eval() before exporting");
  return node.flag(flag);
}

static Expr batchNorm(Node &node) {
  if (!usesOwnStatistics(node, "training"))
    return normalizeByRunningStatistics(node);
  Expr channels = swapAxes(node["input"], 0, 1);
  return scaleAndShiftChannels(
      node, swapAxes(normalize(channels, 1, epsilonOf(node), /*centered=*/true), 0, 1));
}

static Expr instanceNorm(Node &node) {
  if (!usesOwnStatistics(node, "use_input_stats"))
    return normalizeByRunningStatistics(node);
  return scaleAndShiftChannels(node,
                               normalize(node["input"], 2, epsilonOf(node), /*centered=*/true));
}

static Expr groupNorm(Node &node) {
  node.ignore({"N", "C", "HxW"});
  Dim groups = node.size(node.has("group") ? "group" : "num_groups");
  return scaleAndShiftChannels(node, normalizeGroups(node["input"], groups, epsilonOf(node)));
}

static Rule normalizingLastAxes(bool centered, double defaultEpsilon) {
  return [=](Node &node) {
    Expr x = normalize(node["input"], -std::ssize(node.sizes("normalized_shape")),
                       epsilonOf(node, defaultEpsilon), centered);
    if (node.has("weight"))
      x = x * node["weight"];
    return node.has("bias") ? x + node["bias"] : x;
  };
}

static Expr weightNorm(Node &node) {
  Expr direction = node["v"];
  Extents axes = hir::axisRange(0, direction.rank());
  // -1 stands for the whole tensor, and not for its last axis.
  if (int64_t kept = node.integer("dim", 0); kept != -1)
    llvm::erase(axes, direction.axis(kept));
  return direction * (node["g"] / vectorNorm(direction, 2, axes));
}

static Expr cosineSimilarity(Node &node) {
  Expr lhs = node.promoted("x1"), rhs = node.promoted("x2");
  Shape shape = broadcastShapes(node.graph(), lhs.shape(), rhs.shape());
  Extents axes{node.integer("dim", 1)};
  auto toUnit = [&](Expr x) {
    x = broadcastTo(x, shape);
    return x / maximum(vectorNorm(x, 2, axes), node.number("eps", 1e-8));
  };
  Expr left = toUnit(lhs);
  return squeeze(sum(left * toUnit(rhs), axes), axes);
}

void addNormalizationRules(Rules &rules) {
  rules.add("batch_norm native_batch_norm _native_batch_norm_legit "
            "_native_batch_norm_legit_functional _native_batch_norm_legit_no_training",
            batchNorm);
  rules.add("instance_norm", instanceNorm);
  rules.add("group_norm native_group_norm", groupNorm);
  rules.add("layer_norm native_layer_norm", normalizingLastAxes(/*centered=*/true, 1e-5));
  rules.add("rms_norm _fused_rms_norm",
            normalizingLastAxes(/*centered=*/false, std::numeric_limits<float>::epsilon()));
  rules.add("_weight_norm _weight_norm_interface", weightNorm);
  rules.add("cosine_similarity", cosineSimilarity);
}

} // namespace itc::frontend::torch
