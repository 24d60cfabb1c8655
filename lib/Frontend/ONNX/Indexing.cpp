//===- Indexing.cpp - ONNX's slices, padding and gathers ------------------===//

#include "Common.h"

namespace itc::frontend::onnx {

static Expr sliceRule(Node &node) {
  std::optional<Shape> starts = node.sizes("starts", 1), ends = node.sizes("ends", 2);
  if (!starts || !ends)
    fail("expected starts and ends");
  size_t count = starts->size();
  Extents axes = node.integers("axes", 3).value_or(hir::axisRange(0, std::ssize(*starts)));
  Extents steps = node.integers("steps", 4).value_or(Extents(count, 1));
  if (ends->size() != count || axes.size() != count || steps.size() != count)
    fail("expected starts, ends, axes and steps of one length, but found ",
         bracketed(std::array{count, ends->size(), axes.size(), steps.size()}));

  Expr x = node[0];
  for (auto [axis, start, end, step] : llvm::zip_equal(axes, *starts, *ends, steps))
    x = slice(x, axis, start, end, step);
  return x;
}

static Expr padRule(Node &node, const Shape &amounts, Expr fill) {
  Expr x = node[0];
  Extents axes = node.integers("axes", 3).value_or(hir::axisRange(0, x.rank()));
  if (amounts.size() != 2 * axes.size())
    fail("expected ", 2 * axes.size(), " pads, but found ", bracketed(amounts));
  Shape low(x.rank(), 0), high(x.rank(), 0);
  for (auto [index, axis] : llvm::enumerate(axes)) {
    low[x.axis(axis)] = amounts[index];
    high[x.axis(axis)] = amounts[axes.size() + index];
  }
  auto mode = node.choice<PadMode>("mode", {{"constant", PadMode::Constant},
                                            {"edge", PadMode::Edge},
                                            {"reflect", PadMode::Reflect},
                                            {"wrap", PadMode::Wrap}});
  return pad(x, low, high, mode, fill);
}

std::vector<Expr> unpackCoordinates(Expr x, Expr indices, int64_t batchRank) {
  std::optional<int64_t> depth = indices.dim(-1).constant();
  if (!depth || batchRank < 0 || batchRank >= indices.rank() || batchRank + *depth > x.rank())
    fail("cannot index ", bracketed(x.shape()), " by ", bracketed(indices.shape()), " with ",
         batchRank, " batch axes");

  // The result has the axes of the lookups, and then those of `x` that are taken whole.
  int64_t wholeRank = x.rank() - batchRank - *depth;
  Shape lookups = indices.dimsBefore(indices.rank() - 1);
  lookups.insert(lookups.end(), wholeRank, 1);
  int64_t rank = std::ssize(lookups);
  std::vector<Expr> coordinates;
  for (int64_t axis : hir::axisRange(0, batchRank))
    coordinates.push_back(x.graph().iota(rank, axis, lookups[axis]));
  for (int64_t component : hir::axisRange(0, *depth))
    coordinates.push_back(reshape(narrow(indices, -1, component, 1), lookups));
  for (int64_t fromEnd : hir::axisRange(-wholeRank, 0))
    coordinates.push_back(x.graph().iota(rank, rank + fromEnd, x.dim(fromEnd)));
  return coordinates;
}

void addIndexingRules(Rules &rules) {
  rules.add("Slice", 1, sliceRule);
  rules.add("Pad", 2, [](Node &node) {
    return padRule(node, toShape(node.get<Extents>("pads")),
                   node.graph().scalar(node.number("value", 0)));
  });
  rules.add("Pad", 11,
            [](Node &node) { return padRule(node, node[1].asSizes(), node.optional(2)); });
  rules.add("Gather", 1,
            [](Node &node) { return take(node[0], node[1], node.integer("axis", 0)); });
  rules.add("GatherElements", 11,
            [](Node &node) { return takeAlongAxis(node[0], node[1], node.integer("axis", 0)); });
  rules.add("GatherND", 11, [](Node &node) {
    return gather(node[0], unpackCoordinates(node[0], node[1], node.integer("batch_dims", 0)));
  });
}

} // namespace itc::frontend::onnx
