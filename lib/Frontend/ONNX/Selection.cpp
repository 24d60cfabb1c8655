//===- Selection.cpp - Operators whose size depends on the data -----------===//

#include "itc/Frontend/Selection.h"

#include "Rules.h"

namespace itc::frontend::onnx {

/// The input and its axis. Without the attribute, the input is flattened.
static std::pair<Expr, int64_t> readAxis(Node &node) {
  if (std::optional<int64_t> axis = node.find<int64_t>("axis"))
    return {node[0], *axis};
  return {flattenFrom(node[0], 0), 0};
}

static Results importCompress(Node &node) {
  auto [x, axis] = readAxis(node);
  return take(x, flatNonZero(node[1]), axis);
}

static Results importUnique(Node &node) {
  auto [x, axis] = readAxis(node);
  Distinct found = unique(x, axis, node.flag("sorted", true));
  return {{found.values, found.firsts, found.inverse, found.counts}};
}

static Results importNonMaxSuppression(Node &node) {
  Expr boxes = node[0];
  if (node.flag("center_point_box")) {
    Expr center = narrow(boxes, -1, 0, 2), half = narrow(boxes, -1, 2, 2) / 2;
    boxes = concat({center - half, center + half}, -1);
  }
  return suppressNonMaxima(boxes, node[1], node.optional(3) ? node[3] : node.graph().scalar(0),
                           node.optional(4), node.optional(2) ? node[2] : node.graph().size(0));
}

void addSelectionRules(Rules &rules) {
  rules.add("Compress", 9, importCompress);
  rules.add("NonMaxSuppression", 10, importNonMaxSuppression);
  rules.add("NonZero", 9, [](Node &node) {
    return swapAxes(nonZero(withRank(node[0], std::max<int64_t>(node[0].rank(), 1))), 0, 1);
  });
  rules.add("Unique", 11, importUnique);
}

} // namespace itc::frontend::onnx
