//===- Indexing.cpp - ATen's operators that pick elements -----------------===//

#include "Rules.h"
#include "itc/Frontend/Selection.h"

namespace itc::frontend::torch {

bool isMask(Expr index) {
  return index && (index.type() == ElementType::Bool || index.type() == ElementType::U8);
}

std::vector<Expr> positionsOf(Expr mask) {
  Expr found = nonZero(mask.expectRankAtLeast(1));
  std::vector<Expr> columns;
  for (int64_t axis : hir::axisRange(0, mask.rank()))
    columns.push_back(squeeze(narrow(found, 1, axis, 1), {1}));
  return columns;
}

/// Replaces each mask by an index for each of its axes.
static std::vector<Expr> withoutMasks(const std::vector<Expr> &given) {
  std::vector<Expr> indices;
  for (Expr index : given)
    llvm::append_range(indices, isMask(index) ? positionsOf(index) : std::vector{index});
  return indices;
}

std::vector<Expr> coordinatesOf(Expr x, const std::vector<Expr> &given) {
  std::vector<Expr> indices = withoutMasks(given);
  GraphBuilder &graph = x.expectRankAtLeast(std::ssize(indices)).graph();
  indices.resize(x.rank());
  Shape picked;
  Extents indexed;
  for (auto [axis, index] : llvm::enumerate(indices)) {
    if (!index)
      continue;
    picked = broadcastShapes(graph, picked, index.shape());
    indexed.push_back(static_cast<int64_t>(axis));
  }
  if (indexed.empty())
    fail("expected an index for some axis");

  // The picked axes take the place of the indexed ones if those are adjacent, and else go first.
  int64_t place = indexed.back() - indexed.front() < std::ssize(indexed) ? indexed.front() : 0;
  int64_t rank = x.rank() - std::ssize(indexed) + std::ssize(picked), whole = 0;
  for (auto [index, extent] : llvm::zip_equal(indices, x.shape())) {
    if (index) {
      Shape shape(rank, 1);
      llvm::copy(index.shape(), shape.begin() + place + std::ssize(picked) - index.rank());
      index = reshape(index, shape);
    } else {
      index = graph.iota(rank, whole < place ? whole : whole + std::ssize(picked), extent);
      ++whole;
    }
  }
  return indices;
}

static Expr index(Node &node) {
  std::vector<Expr> indices = withoutMasks(node.optionalTensors("indices"));
  auto isGiven = [](Expr index) { return static_cast<bool>(index); };

  if (llvm::count_if(indices, isGiven) != 1)
    return gather(node.self(), coordinatesOf(node.self(), indices));
  auto only = llvm::find_if(indices, isGiven);
  return take(node.self(), *only, only - indices.begin());
}

static Expr embedding(Node &node) {
  // These concern gradients.
  node.ignore({"padding_idx", "scale_grad_by_freq", "sparse"});
  // Rows at fixed positions are a constant, and no layer.
  constexpr int64_t mostPositions = 1 << 20;
  std::optional<Tensor> fixed = hir::expandConstant(node["indices"].value(), mostPositions);
  bool isRepeated = node["indices"].value().getDefiningOp<hir::BroadcastOp>() != nullptr;
  return take(node["weight"],
              fixed && !isRepeated ? node.graph().constant(*fixed) : node["indices"], 0);
}

static Expr takeAlongDim(Node &node) {
  Expr x = node.self(), indices = node["indices"];
  if (!node.has("dim"))
    return take(flattenFrom(x, 0), flattenFrom(indices, 0), 0);
  int64_t axis = x.axis(node.integer("dim"));
  std::vector<Expr> coordinates;
  for (int64_t other : hir::axisRange(0, x.rank()))
    coordinates.push_back(other == axis ? indices : indicesAlong(x, other));
  return gather(x, coordinates);
}

/// Replaces `axis` by two: the windows along it, and the entries of each.
static Expr windowsAlong(Expr x, int64_t axis, const Dim &size, int64_t step, int64_t dilation) {
  GraphBuilder &graph = x.graph();
  Dim count = floorDiv(x.dim(axis) - (size - 1) * dilation - 1, step) + 1;
  graph.requireNonNegative(count);
  return x.with(x.emit().take(
      x.value(),
      (graph.iota(2, 0, count) * Dim(step) + graph.iota(2, 1, size) * Dim(dilation)).value(),
      axis));
}

static Variable readOnlyView(Node &node, std::function<Expr(Expr)> read) {
  return {node.variable("self"), View{std::move(read), {}}};
}

static Variable unfold(Node &node) {
  int64_t axis = node.self().axis(node.integer("dimension")), step = node.integer("step");
  return readOnlyView(node, [axis, step, size = node.size("size")](Expr x) {
    Extents order = hir::axisRange(0, x.rank() + 1);
    std::rotate(order.begin() + axis + 1, order.begin() + axis + 2, order.end());
    return transpose(windowsAlong(x, axis, size, step, 1), order);
  });
}

static Expr imageToColumns(Node &node) {
  Extents size = node.perAxis("kernel_size", 2), dilation = node.perAxis("dilation", 2);
  Extents padding = node.perAxis("padding", 2), stride = node.perAxis("stride", 2);
  Shape margins{0, 0, padding[0], padding[1]};
  Expr x = pad(withRank(node.self(), 4), margins, margins);
  for (int64_t axis : {1, 0})
    x = windowsAlong(x, 2 + axis, size[axis], stride[axis], dilation[axis]);
  x = reshape(transpose(x, {0, 1, 3, 5, 2, 4}),
              {x.dim(0), x.dim(1) * size[0] * size[1], x.dim(2) * x.dim(4)});
  return node.self().rank() == 4 ? x : squeeze(x, {0});
}

static Variable diagonal(Node &node) {
  int64_t rows = node.self().axis(node.integer("dim1", 0));
  int64_t columns = node.self().axis(node.integer("dim2", 1));
  return readOnlyView(node, [rows, columns, offset = node.size("offset", 0)](Expr x) {
    Dim top = max(0 - offset, 0), left = max(offset, 0);
    int64_t rank = x.rank() + 1 - std::ssize(normalizeAxes({rows, columns}, x.rank())), kept = 0;
    Expr along =
        x.graph().iota(rank, rank - 1, max(min(x.dim(rows) - top, x.dim(columns) - left), 0));
    std::vector<Expr> coordinates;
    for (int64_t axis : hir::axisRange(0, x.rank()))
      coordinates.push_back(axis == rows      ? along + top
                            : axis == columns ? along + left
                                              : x.graph().iota(rank, kept++, x.dim(axis)));
    return gather(x, coordinates);
  });
}

/// Strides count in memory, so `self` must start its storage, and lie in it without gaps.
static Variable asStrided(Node &node) {
  const TensorRecord &record = node.recordOf("self");
  Extents order = hir::axisRange(0, std::ssize(record.strides)), extents, steps;
  llvm::sort(order, [&](int64_t lhs, int64_t rhs) {
    return record.strides[lhs].example > record.strides[rhs].example;
  });
  for (int64_t axis : order) {
    if (record.sizes[axis].example != 1) {
      extents.push_back(record.sizes[axis].example);
      steps.push_back(record.strides[axis].example);
    }
  }
  if (record.offset.example != 0 || elementCount(extents) == 0 || steps != denseStrides(extents))
    fail("restriding a tensor that has an offset or gaps is not supported");
  Shape shape = node.sizes("size"), strides = node.sizes("stride");
  if (shape.size() != strides.size())
    fail("expected a stride for each of ", bracketed(shape), ", but found ", bracketed(strides));
  return readOnlyView(node, [=, offset = node.size("storage_offset", 0)](Expr x) {
    Expr position = x.graph().size(offset);
    for (auto [axis, extent] : llvm::enumerate(shape))
      position = position + x.graph().iota(std::ssize(shape), axis, extent) * strides[axis];
    return take(flattenFrom(transpose(x, order), 0), position, 0);
  });
}

void addIndexingRules(Rules &rules) {
  rules.add("embedding", embedding);
  rules.add("index.Tensor _unsafe_index", index);
  rules.add("index_select", [](Node &node) {
    return take(node.self(), flattenFrom(node["index"], 0), node.integer("dim"));
  });
  rules.add("gather", [](Node &node) {
    node.ignore({"sparse_grad"});
    return takeAlongAxis(node.self(), node["index"], node.integer("dim"));
  });
  rules.add("take", [](Node &node) { return take(flattenFrom(node.self(), 0), node["index"], 0); });
  rules.add("take_along_dim", takeAlongDim);
  rules.add("unfold", unfold);
  rules.add("im2col", imageToColumns);
  rules.add("diagonal", diagonal);
  rules.add("as_strided", asStrided);
}

} // namespace itc::frontend::torch
