//===- Normalization.cpp - ONNX's normalizations --------------------------===//

#include "Common.h"

namespace itc::frontend::onnx {

static float epsilonOf(Node &node) {
  // Statistics are float32, whichever type is asked for.
  node.ignore({"stash_type"});
  return node.number("epsilon", 1e-5F);
}

static Expr scaleAndShift(Expr x, Expr scale, Expr shift) {
  return x * perChannel(scale, x) + perChannel(shift, x);
}

static Expr batchNorm(Node &node) {
  // With spatial = 0 the parameters have more axes, which needs no special care.
  node.ignore({"momentum", "spatial"});
  if (node.flag("training_mode") || node.outputCount() > 1)
    fail("training mode is not supported");
  Expr scale = node[1] / sqrt(node[4] + epsilonOf(node));
  return scaleAndShift(node[0], scale, node[2] - node[3] * scale);
}

static Results layerNorm(Node &node) {
  Expr x = node[0];
  int64_t axis = x.axis(node.integer("axis", -1));
  float epsilon = epsilonOf(node);
  Expr result = normalize(x, axis, epsilon, /*centered=*/true) * node[1];
  if (node.optional(2))
    result = result + node[2];
  if (node.outputCount() == 1)
    return result;
  Extents axes = hir::axisRange(axis, x.rank());
  Expr average = mean(x, axes), deviation = x - average;
  return std::vector{result, average, 1 / sqrt(mean(deviation * deviation, axes) + epsilon)};
}

static Expr rmsNorm(Node &node) {
  return normalize(node[0], node.integer("axis", -1), epsilonOf(node), /*centered=*/false) *
         node[1];
}

static Expr instanceNorm(Node &node) {
  return scaleAndShift(normalize(node[0], 2, epsilonOf(node), /*centered=*/true), node[1], node[2]);
}

/// The parameters were at first for each group, and are now for each channel.
static Expr groupNorm(Node &node, bool isPerGroup) {
  Dim groups = node.get<int64_t>("num_groups");
  Dim repeats = isPerGroup ? floorDiv(node[0].dim(1), groups) : 1;
  return scaleAndShift(normalizeGroups(node[0], groups, epsilonOf(node)),
                       repeatEach(node[1], 0, repeats), repeatEach(node[2], 0, repeats));
}

static Expr lpNormalization(Node &node) {
  Expr x = node[0];
  int64_t axis = node.integer("axis", -1), p = node.integer("p", 2);
  if (p != 1 && p != 2)
    fail("expected p to be 1 or 2, but found ", p);
  Expr norm = p == 1 ? sum(abs(x), {axis}) : sqrt(sum(x * x, {axis}));
  return where(equal(norm, 0), 0, x / norm);
}

static Expr meanVarianceNormalization(Node &node) {
  Extents axes = node.find<Extents>("axes").value_or(Extents{0, 2, 3});
  if (axes.empty())
    axes = hir::axisRange(0, node[0].rank());
  Expr deviation = node[0] - mean(node[0], axes);
  return deviation / (sqrt(mean(deviation * deviation, axes)) + node.number("epsilon", 1e-9F));
}

static Expr localResponseNorm(Node &node) {
  Expr x = node[0].expectRankAtLeast(2);
  auto size = node.get<int64_t>("size");
  // The channels become a spatial axis, for a pool to sum over.
  Expr squares = unsqueeze(flattenFrom(x * x, 2), {1});
  Window window{.size = {size, 1},
                .strides = {1, 1},
                .dilations = {1, 1},
                .low = {0, 0},
                .high = {0, 0},
                .padding = Window::Padding::SameAfter};
  Expr power = reshape(averagePool(squares, window, /*countsPadding=*/true), x.shape());
  return x / binary(BinaryKind::Pow, node.number("bias", 1) + node.number("alpha", 1e-4F) * power,
                    node.number("beta", 0.75));
}

void addNormalizationRules(Rules &rules) {
  rules.add("BatchNormalization", 7, batchNorm);
  // ONNX Runtime's optimizer puts these two in the default domain, at any opset.
  rules.add("LayerNormalization", 1, layerNorm);
  rules.add("SimplifiedLayerNormalization", 1, rmsNorm);
  rules.add("RMSNormalization", 23, rmsNorm);
  rules.add("InstanceNormalization", 6, instanceNorm);
  rules.add("GroupNormalization", 18,
            [](Node &node) { return groupNorm(node, /*isPerGroup=*/true); });
  rules.add("GroupNormalization", 21,
            [](Node &node) { return groupNorm(node, /*isPerGroup=*/false); });
  rules.add("LpNormalization", 1, lpNormalization);
  rules.add("MeanVarianceNormalization", 9, meanVarianceNormalization);
  rules.add("LRN", 1, localResponseNorm);
}

} // namespace itc::frontend::onnx
