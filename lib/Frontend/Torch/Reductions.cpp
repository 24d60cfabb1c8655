//===- Reductions.cpp - ATen's reductions and running totals --------------===//

#include "Rules.h"
#include "itc/Frontend/Formulas.h"

namespace itc::frontend::torch {

Expr vectorNorm(Expr x, double order, const Extents &axes) {
  if (order == 2)
    return sqrt(sum(x * x, axes));
  if (order == 0)
    return sum(convert(notEqual(x, 0), x.type()), axes);
  if (std::isinf(order))
    return reduce(order > 0 ? ReduceKind::Max : ReduceKind::Min, abs(x), axes);
  return binary(BinaryKind::Pow, sum(binary(BinaryKind::Pow, abs(x), order), axes), 1 / order);
}

/// All axes, unless some are given. A scalar accepts an axis, but has none.
static Extents axesOf(Node &node) {
  Extents axes = node.integers("dim");
  int64_t rank = node.self().rank();
  return axes.empty() || rank == 0 ? hir::axisRange(0, rank) : normalizeAxes(axes, rank);
}

static Expr dropUnlessKept(Node &node, Expr reduced) {
  return node.flag("keepdim") ? reduced : squeeze(reduced, axesOf(node));
}

static Rule reducing(std::function<Expr(Expr, const Extents &)> reduction) {
  return [reduction = std::move(reduction)](Node &node) {
    return dropUnlessKept(node, reduction(node.promoted("self"), axesOf(node)));
  };
}

static Rule reducing(ReduceKind kind) {
  return reducing([kind](Expr x, const Extents &axes) { return reduce(kind, x, axes); });
}

/// Without an axis, the index counts through all elements.
static Expr locate(Node &node, ReduceKind kind) {
  Expr x = node.self();
  if (node.has("dim") && x.rank() > 0)
    return dropUnlessKept(node, argExtreme(kind, x, node.integer("dim")));
  return dropUnlessKept(node, reshape(argExtreme(kind, flattenFrom(x, 0), 0), Shape(x.rank(), 1)));
}

static void addExtremeRules(Rules &rules, const std::string &name, ReduceKind kind) {
  rules.add(cat("a", name, " ", name, ".default"), reducing(kind));
  rules.add(cat("arg", name), [kind](Node &node) { return locate(node, kind); });
  rules.add(cat(name, ".dim"), [kind](Node &node) {
    return std::vector{dropUnlessKept(node, reduce(kind, node.self(), axesOf(node))),
                       locate(node, kind)};
  });
}

/// The variance or its root, and then the mean.
static Rule spread(bool takesRoot) {
  return [takesRoot](Node &node) {
    Extents axes = axesOf(node);
    Expr x = node.self(), average = mean(x, axes), deviation = x - average;
    double correction = node.number("correction", node.flag("unbiased", true) ? 1 : 0);
    Expr count = convert(node.graph().size(product(permuted(x.shape(), axes))), x.type());
    Expr variance = sum(deviation * deviation, axes) / maximum(count - correction, 0);
    return std::vector{dropUnlessKept(node, takesRoot ? sqrt(variance) : variance),
                       dropUnlessKept(node, average)};
  };
}

static Expr norm(Node &node) {
  double order = node.has("p") ? node.number("p") : node.number("ord", 2);
  return dropUnlessKept(node, vectorNorm(node.promoted("self"), order, axesOf(node)));
}

static Expr vectorOrFrobeniusNorm(Node &node) {
  if (node.has("ord") && axesOf(node).size() != 1)
    fail("norms of matrices, other than the default, are not supported");
  return norm(node);
}

static Expr difference(Node &node) {
  int64_t axis = node.integer("dim", -1);
  std::vector<Expr> parts;
  for (Node::Name name : {"prepend", "self", "append"})
    if (node.has(name))
      parts.push_back(node.promoted(name));
  Expr x = concat(parts, axis);
  for (int64_t order = node.integer("n", 1); order > 0 && x.dim(axis) != 0; --order) {
    Expr later = slice(x, axis, 1, x.dim(axis), 1), earlier = narrow(x, axis, 0, later.dim(axis));
    x = x.type() == ElementType::Bool ? notEqual(later, earlier) : later - earlier;
  }
  return x;
}

static Rule accumulating(ReduceKind kind) {
  return [kind](Node &node) { return scan(kind, node.promoted("self"), node.integer("dim")); };
}

/// The number of `boundaries` before each element.
static Expr bucketize(Node &node) {
  node.ignore({"out_int32"});
  Expr isAfter =
      unary(UnaryKind::Not, compareValues(node.flag("right") ? CompareKind::Lt : CompareKind::Le,
                                          unsqueeze(node.self(), {-1}), node["boundaries"]));
  return squeeze(sum(convert(isAfter, node.resultType()), {-1}), {-1});
}

void addReductionRules(Rules &rules) {
  rules.add("sum", reducing(ReduceKind::Sum));
  rules.add("prod", reducing(ReduceKind::Prod));
  rules.add("mean", reducing(mean));
  rules.add("logsumexp", reducing(logSumExp));
  rules.add("any", reducing(anyAlong));
  rules.add("all", reducing([](Expr x, const Extents &axes) {
              return reduce(ReduceKind::Min, convert(x, ElementType::Bool), axes);
            }));
  rules.add("count_nonzero", [](Node &node) {
    Expr ones = convert(convert(node.self(), ElementType::Bool), ElementType::I64);
    return dropUnlessKept(node, sum(ones, axesOf(node)));
  });
  addExtremeRules(rules, "min", ReduceKind::Min);
  addExtremeRules(rules, "max", ReduceKind::Max);
  rules.add("var var_mean", spread(/*takesRoot=*/false));
  rules.add("std std_mean", spread(/*takesRoot=*/true));
  rules.add("norm linalg_vector_norm", norm);
  rules.add("linalg_norm.default", vectorOrFrobeniusNorm);
  rules.add("cumsum", accumulating(ReduceKind::Sum));
  rules.add("cumprod", accumulating(ReduceKind::Prod));
  rules.add("diff", difference);
  rules.add("bucketize.Tensor", bucketize);
}

} // namespace itc::frontend::torch
