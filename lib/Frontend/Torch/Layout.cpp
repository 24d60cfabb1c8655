//===- Layout.cpp - ATen's operators that copy and rearrange --------------===//

#include "Rules.h"
#include "itc/Frontend/Formulas.h"

namespace itc::frontend::torch {

static std::vector<Expr> promotedParts(Node &node) {
  std::vector<Expr> parts = node.tensors("tensors");
  for (Expr &part : parts)
    part = convert(part, node.resultType());
  return parts;
}

static Expr concatenate(Node &node) {
  std::vector<Expr> parts = promotedParts(node);
  // An empty vector goes with tensors of any rank.
  if (node.resultRecord().sizes.size() > 1)
    llvm::erase_if(parts, [](Expr part) { return part.shape() == Shape{0}; });
  return concat(parts, node.integer("dim", 0));
}

static Expr stack(Node &node) {
  std::vector<Expr> parts = promotedParts(node);
  int64_t axis = node.integer("dim", 0);
  for (Expr &part : parts)
    part = unsqueeze(part, {axis});
  return concat(parts, axis);
}

/// `hstack` and `vstack`, which first give their operands `leastRank` axes.
static Rule stacking(int64_t leastRank) {
  return [leastRank](Node &node) {
    std::vector<Expr> parts = promotedParts(node);
    for (Expr &part : parts)
      part = withRank(part, std::max(part.rank(), leastRank));
    return concat(parts, leastRank == 1 && node.resultRecord().sizes.size() > 1 ? 1 : 0);
  };
}

static Expr repeatWhole(Expr x, Shape times) {
  x = withRank(x, std::max(x.rank(), std::ssize(times)));
  times.insert(times.begin(), x.rank() - std::ssize(times), 1);
  for (auto [axis, count] : llvm::enumerate(times)) {
    Expr spaced = unsqueeze(x, {static_cast<int64_t>(axis)});
    x = reshape(broadcastTo(spaced, hir::withExtent(spaced.shape(), axis, count)),
                hir::withExtent(x.shape(), axis, x.dim(axis) * count));
  }
  return x;
}

static Expr repeatInterleaved(Node &node) {
  node.ignore({"output_size"});
  Expr x = node.has("dim") ? node.self() : flattenFrom(node.self(), 0);
  return repeatEach(x, node.integer("dim", 0), node.size("repeats"));
}

static Expr roll(Node &node) {
  Extents axes = node.integers("dims");
  Shape shifts = node.sizes("shifts");
  Expr x = axes.empty() ? flattenFrom(node.self(), 0) : node.self();
  axes.resize(shifts.size());
  for (auto [axis, shift] : llvm::zip_equal(axes, shifts)) {
    Dim extent = x.dim(axis), period = max(extent, 1);
    Dim moved = min(shift - period * floorDiv(shift, period), extent);
    x = concat({narrow(x, axis, extent - moved, moved), narrow(x, axis, 0, extent - moved)}, axis);
  }
  return reshape(x, node.self().shape());
}

/// `amounts` come in pairs, from the last axis backwards.
static Expr padLastAxes(Node &node, const Shape &amounts, PadMode mode) {
  Expr x = node.self().expectRankAtLeast((std::ssize(amounts) + 1) / 2);
  Shape low(x.rank()), high(x.rank());
  for (auto [index, amount] : llvm::enumerate(amounts))
    (index % 2 == 0 ? low : high)[x.rank() - 1 - index / 2] = amount;
  return pad(x, low, high, mode, node.has("value") ? node.promoted("value") : Expr());
}

static Expr padByMode(Node &node) {
  static const std::map<std::string, PadMode> modes{{"constant", PadMode::Constant},
                                                    {"reflect", PadMode::Reflect},
                                                    {"replicate", PadMode::Edge},
                                                    {"circular", PadMode::Wrap}};
  std::string mode = node.text("mode", "constant");
  if (!modes.contains(mode))
    fail("the mode '", mode, "' is not supported");
  return padLastAxes(node, node.sizes("pad"), modes.at(mode));
}

/// Splits the last three axes into `parts`, reorders those, and merges them into `merged`.
static Expr shuffle(Expr x, Shape parts, const Extents &order, const Shape &merged) {
  Shape shape = x.dimsBefore(x.rank() - 3);
  parts.insert(parts.begin(), product(shape));
  llvm::append_range(shape, merged);
  return reshape(transpose(reshape(x, parts), order), shape);
}

static Expr pixelShuffle(Node &node) {
  Expr x = node.self();
  Dim factor = node.size("upscale_factor"), channels = floorDiv(x.dim(-3), factor * factor);
  return shuffle(x, {channels, factor, factor, x.dim(-2), x.dim(-1)}, {0, 1, 4, 2, 5, 3},
                 {channels, x.dim(-2) * factor, x.dim(-1) * factor});
}

static Expr pixelUnshuffle(Node &node) {
  Expr x = node.self();
  Dim factor = node.size("downscale_factor");
  Dim rows = floorDiv(x.dim(-2), factor), columns = floorDiv(x.dim(-1), factor);
  return shuffle(x, {x.dim(-3), rows, factor, columns, factor}, {0, 1, 3, 5, 2, 4},
                 {x.dim(-3) * factor * factor, rows, columns});
}

static Expr channelShuffle(Node &node) {
  Expr x = node.self().expectRankAtLeast(2);
  Dim groups = node.size("groups");
  Shape grouped{x.dim(0), groups, floorDiv(x.dim(1), groups), product(x.dimsFrom(2))};
  return reshape(swapAxes(reshape(x, grouped), 1, 2), x.shape());
}

static Results meshGrid(Node &node) {
  std::vector<Expr> grids = node.tensors("tensors");
  Extents axes = hir::axisRange(0, std::ssize(grids));
  if (node.text("indexing", "ij") == "xy" && axes.size() > 1)
    std::swap(axes[0], axes[1]);
  Shape shape(axes.size());
  for (auto [grid, axis] : llvm::zip_equal(grids, axes))
    shape[axis] = product(grid.shape());
  for (auto [grid, axis] : llvm::zip_equal(grids, axes))
    grid = broadcastTo(reshape(grid, hir::shapeAlong(std::ssize(axes), axis, shape[axis])), shape);
  return grids;
}

static Results broadcastTensors(Node &node) {
  std::vector<Expr> tensors = node.tensors("tensors");
  Shape shape;
  for (Expr tensor : tensors)
    shape = broadcastShapes(node.graph(), shape, tensor.shape());
  for (Expr &tensor : tensors)
    tensor = broadcastTo(tensor, shape);
  return tensors;
}

/// The functional form of a write through a view.
static Rule scatteringInto(View (*viewOf)(Node &)) {
  return [viewOf](Node &node) {
    View view = viewOf(node);
    return view.write(node.self(), conform(node.promoted("src"), view.read(node.self()).shape()));
  };
}

void addLayoutRules(Rules &rules) {
  rules.add("clone _to_copy lift_fresh lift_fresh_copy", [](Node &node) { return node.self(); });
  rules.add("copy", [](Node &node) { return broadcastTo(node["src"], node.self().shape()); });
  rules.add("slice_scatter", scatteringInto(sliceView));
  rules.add("select_scatter", scatteringInto(selectView));
  rules.add("cat concat concatenate", concatenate);
  rules.add("stack", stack);
  rules.add("hstack", stacking(1));
  rules.add("vstack", stacking(2));
  rules.add("repeat", [](Node &node) { return repeatWhole(node.self(), node.sizes("repeats")); });
  rules.add("tile", [](Node &node) { return repeatWhole(node.self(), node.sizes("dims")); });
  rules.add("repeat_interleave.self_int", repeatInterleaved);
  rules.add("roll", roll);
  rules.add("flip", [](Node &node) {
    Expr x = node.self();
    for (int64_t axis : node.integers("dims"))
      x = flip(x, axis);
    return x;
  });
  rules.add("pad constant_pad_nd", padByMode);
  rules.add("reflection_pad1d reflection_pad2d reflection_pad3d",
            [](Node &node) { return padLastAxes(node, node.sizes("padding"), PadMode::Reflect); });
  rules.add("replication_pad1d replication_pad2d replication_pad3d",
            [](Node &node) { return padLastAxes(node, node.sizes("padding"), PadMode::Edge); });
  rules.add("pixel_shuffle", pixelShuffle);
  rules.add("pixel_unshuffle", pixelUnshuffle);
  rules.add("channel_shuffle", channelShuffle);
  rules.add("meshgrid", meshGrid);
  rules.add("broadcast_tensors", broadcastTensors);
}

} // namespace itc::frontend::torch
