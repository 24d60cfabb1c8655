//===- Reductions.cpp - ONNX's reductions and running totals --------------===//

#include "Common.h"

#include "itc/Dialect/HIR/IR/Evaluate.h"

namespace itc::frontend::onnx {

using Reduction = std::function<Expr(Expr, const Extents &)>;

static Expr dropUnlessKept(Node &node, Expr reduced, const Extents &axes) {
  return node.flag("keepdims", true) ? reduced : squeeze(reduced, axes);
}

static Rule reducing(Reduction reduction) {
  return [reduction = std::move(reduction)](Node &node) {
    Extents axes = node.integers("axes", 1).value_or(Extents());
    if (!node.flag("noop_with_empty_axes") && axes.empty())
      axes = hir::axisRange(0, node[0].rank());
    return dropUnlessKept(node, reduction(node[0], axes), axes);
  };
}

static Rule reducing(ReduceKind kind) {
  return reducing([kind](Expr x, const Extents &axes) { return reduce(kind, x, axes); });
}

/// A reduction that needs floats, though ONNX defines it for integers too.
static Rule reducingFloats(Expr (*reduction)(Expr, const Extents &)) {
  return reducing([reduction](Expr x, const Extents &axes) {
    return convert(reduction(convert(x, ElementType::F32), axes), x.type());
  });
}

static Rule locating(ReduceKind kind) {
  return [kind](Node &node) {
    int64_t axis = node.integer("axis", 0);
    return dropUnlessKept(node, argExtreme(kind, node[0], axis, node.flag("select_last_index")),
                          {axis});
  };
}

static Rule accumulating(ReduceKind kind) {
  return [kind](Node &node) {
    int64_t axis = node[0].axis(node[1].asInteger());
    bool reverses = node.flag("reverse");
    Expr x = reverses ? flip(node[0], axis) : node[0];
    if (node.flag("exclusive")) {
      Shape none(x.rank(), 0);
      Expr identity = node.graph().constant(hir::identityOf(kind, x.type()));
      Expr shifted = pad(x, hir::withExtent(none, axis, 1), none, PadMode::Constant, identity);
      x = narrow(shifted, axis, 0, x.dim(axis));
    }
    x = scan(kind, x, axis);
    return reverses ? flip(x, axis) : x;
  };
}

void addReductionRules(Rules &rules) {
  rules.add("ReduceSum", 1, reducing(ReduceKind::Sum));
  rules.add("ReduceProd", 1, reducing(ReduceKind::Prod));
  rules.add("ReduceMin", 1, reducing(ReduceKind::Min));
  rules.add("ReduceMax", 1, reducing(ReduceKind::Max));
  rules.add("ReduceMean", 1, reducing(mean));
  rules.add("ReduceSumSquare", 1,
            reducing([](Expr x, const Extents &axes) { return sum(x * x, axes); }));
  rules.add("ReduceL1", 1, reducing([](Expr x, const Extents &axes) { return sum(abs(x), axes); }));
  rules.add("ReduceL2", 1,
            reducingFloats([](Expr x, const Extents &axes) { return sqrt(sum(x * x, axes)); }));
  rules.add("ReduceLogSum", 1,
            reducingFloats([](Expr x, const Extents &axes) { return log(sum(x, axes)); }));
  rules.add("ReduceLogSumExp", 1, reducingFloats(logSumExp));
  rules.add("ArgMin", 1, locating(ReduceKind::Min));
  rules.add("ArgMax", 1, locating(ReduceKind::Max));
  rules.add("CumSum", 11, accumulating(ReduceKind::Sum));
  rules.add("CumProd", 26, accumulating(ReduceKind::Prod));
}

} // namespace itc::frontend::onnx
