//===- Layout.cpp - ONNX's operators that rearrange whole tensors ---------===//

#include "Rules.h"

namespace itc::frontend::onnx {

static Expr reshapeRule(Node &node) {
  Shape shape = node[1].asSizes();
  if (!node.flag("allowzero"))
    for (int64_t axis : hir::axisRange(0, std::ssize(shape)))
      if (shape[axis] == 0)
        shape[axis] = node[0].dim(axis);
  return reshape(node[0], shape);
}

static Expr flatten(Node &node) {
  Expr x = node[0];
  int64_t axis = node.integer("axis", 1);
  if (axis != x.rank())
    axis = x.axis(axis);
  return reshape(x, {product(x.dimsBefore(axis)), product(x.dimsFrom(axis))});
}

static Expr squeezeRule(Node &node) {
  Expr x = node[0];
  if (std::optional<Extents> axes = node.integers("axes", 1))
    return squeeze(x, *axes);
  if (!toExtents(x.shape()))
    fail("expected axes, since the rank would otherwise depend on the extents ",
         bracketed(x.shape()));
  Shape shape = x.shape();
  std::erase(shape, Dim(1));
  return reshape(x, shape);
}

static Expr transposeRule(Node &node) {
  Extents reversed = hir::axisRange(0, node[0].rank());
  std::ranges::reverse(reversed);
  return transpose(node[0], node.find<Extents>("perm").value_or(reversed));
}

static Expr expand(Node &node) {
  return broadcastTo(node[0], broadcastShapes(node.graph(), node[0].shape(), node[1].asSizes()));
}

static Expr tile(Node &node) {
  Expr x = node[0];
  Shape repeats = node[1].asSizes();
  if (std::ssize(repeats) != x.rank())
    fail("expected ", x.rank(), " repeats, but found ", bracketed(repeats));
  // Each axis gets another before it, along which it is broadcast.
  Shape spaced, repeated, result;
  for (auto [extent, count] : llvm::zip_equal(x.shape(), repeats)) {
    spaced.insert(spaced.end(), {1, extent});
    repeated.insert(repeated.end(), {count, extent});
    result.push_back(count * extent);
  }
  return reshape(broadcastTo(reshape(x, spaced), repeated), result);
}

/// Equal parts, of which the last may be shorter.
static Shape evenParts(const Dim &extent, int64_t count) {
  if (count < 1)
    fail("expected one output or more, but found ", count);
  Shape lengths(count, ceilDiv(extent, count));
  lengths.back() = extent - lengths.front() * (count - 1);
  return lengths;
}

static Results split(Node &node) {
  Expr x = node[0];
  int64_t axis = node.integer("axis", 0), count = node.outputCount();
  std::optional<Shape> given = node.sizes("split", 1);
  Shape lengths = given ? *given : evenParts(x.dim(axis), count);
  if (node.integer("num_outputs", count) != count || std::ssize(lengths) != count)
    fail("expected one part for each of the ", count, " outputs");

  std::vector<Expr> parts;
  Dim start;
  for (const Dim &length : lengths) {
    parts.push_back(narrow(x, axis, start, length));
    start = start + length;
  }
  node.graph().unify(start, x.dim(axis));
  return parts;
}

static Expr depthToSpace(Node &node) {
  Expr x = node[0];
  Dim block = node.get<int64_t>("blocksize");
  Dim batch = x.dim(0), height = x.dim(2), width = x.dim(3);
  Dim channels = floorDiv(x.dim(1), block * block);
  Expr blocks = node.choice<bool>("mode", {{"DCR", true}, {"CRD", false}})
                    ? transpose(reshape(x, {batch, block, block, channels, height, width}),
                                {0, 3, 4, 1, 5, 2})
                    : transpose(reshape(x, {batch, channels, block, block, height, width}),
                                {0, 1, 4, 2, 5, 3});
  return reshape(blocks, {batch, channels, height * block, width * block});
}

static Expr spaceToDepth(Node &node) {
  Expr x = node[0];
  Dim block = node.get<int64_t>("blocksize");
  Dim batch = x.dim(0), channels = x.dim(1);
  Dim height = floorDiv(x.dim(2), block), width = floorDiv(x.dim(3), block);
  Expr blocks = reshape(x, {batch, channels, height, block, width, block});
  auto order =
      node.choice<Extents>("mode", {{"DCR", {0, 3, 5, 1, 2, 4}}, {"CRD", {0, 1, 3, 5, 2, 4}}});
  return reshape(transpose(blocks, order), {batch, channels * block * block, height, width});
}

void addLayoutRules(Rules &rules) {
  rules.add("Reshape", 5, reshapeRule);
  rules.add("Flatten", 1, flatten);
  rules.add("Squeeze", 1, squeezeRule);
  rules.add("Unsqueeze", 1,
            [](Node &node) { return unsqueeze(node[0], node.get<Extents>("axes")); });
  rules.add("Unsqueeze", 13, [](Node &node) { return unsqueeze(node[0], node[1].asIntegers()); });
  rules.add("Transpose", 1, transposeRule);
  rules.add("Expand", 8, expand);
  rules.add("Tile", 6, tile);
  rules.add("Concat", 4,
            [](Node &node) { return concat(node.inputs(), node.get<int64_t>("axis")); });
  rules.add("Split", 2, split);
  rules.add("DepthToSpace", 1, depthToSpace);
  rules.add("SpaceToDepth", 1, spaceToDepth);
}

} // namespace itc::frontend::onnx
