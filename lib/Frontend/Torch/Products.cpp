//===- Products.cpp - ATen's products of matrices and vectors -------------===//

#include "Rules.h"

namespace itc::frontend::torch {

Expr linear(Expr x, Expr weight, Expr bias) {
  Expr result = matmul(x, weight.rank() == 2 ? swapAxes(weight, 0, 1) : weight);
  return bias ? result + bias : result;
}

static Rule multiplying(Node::Name rhs) {
  return [rhs](Node &node) { return matmul(node.self(), node[rhs]); };
}

/// `beta * self + alpha * lhs * rhs`, in which a `beta` of 0 hides even NaN.
static Rule multiplyingAndAdding(Node::Name lhs, Node::Name rhs) {
  return [=](Node &node) {
    Expr result = matmul(node[lhs], node[rhs]) * node.number("alpha", 1), addend = node.self();
    double beta = node.number("beta", 1);
    return beta == 0 ? result : result + alignTo(addend * beta, result.shape());
  };
}

/// `x` as a matrix, with `axes` merged into its columns. Adds its other extents to `kept`.
static Expr withColumns(Expr x, const Extents &axes, Shape &kept) {
  Extents order, contracted = normalizeAxes(axes, x.rank());
  for (int64_t axis : hir::axisRange(0, x.rank()))
    if (!llvm::is_contained(contracted, axis))
      order.push_back(axis);
  Shape rows = permuted(x.shape(), order);
  llvm::append_range(kept, rows);
  llvm::append_range(order, axes);
  return reshape(transpose(x, order), {product(rows), product(permuted(x.shape(), contracted))});
}

static Expr tensorDot(Node &node) {
  Shape shape;
  Expr lhs = withColumns(node.self(), node.integers("dims_self"), shape);
  Expr rhs = withColumns(node["other"], node.integers("dims_other"), shape);
  return reshape(linear(lhs, rhs, {}), shape);
}

static Expr pairwiseDistances(Node &node) {
  node.ignore({"compute_mode"});
  Expr differences = unsqueeze(node["x1"], {-2}) - unsqueeze(node["x2"], {-3});
  return squeeze(vectorNorm(differences, node.number("p", 2), {-1}), {-1});
}

void addProductRules(Rules &rules) {
  rules.add("linear", [](Node &node) {
    return linear(node["input"], node["weight"], node.optional("bias"));
  });
  rules.add("matmul", multiplying("other"));
  rules.add("mm bmm", multiplying("mat2"));
  rules.add("mv", multiplying("vec"));
  rules.add("addmm", multiplyingAndAdding("mat1", "mat2"));
  rules.add("addmv", multiplyingAndAdding("mat", "vec"));
  rules.add("baddbmm", multiplyingAndAdding("batch1", "batch2"));
  rules.add("dot", [](Node &node) { return squeeze(sum(node.self() * node["tensor"], {0}), {0}); });
  rules.add("outer", [](Node &node) {
    return unsqueeze(node.promoted("self"), {1}) * node.promoted("vec2");
  });
  rules.add("tensordot", tensorDot);
  rules.add("einsum", [](Node &node) {
    node.ignore({"path"});
    return einsum(node.text("equation"), node.tensors("tensors"));
  });
  rules.add("cdist _cdist_forward", pairwiseDistances);
}

} // namespace itc::frontend::torch
