//===- Sampling.cpp - Reading a tensor between its elements ---------------===//

#include "itc/Frontend/Sampling.h"

#include "itc/Support/Error.h"

namespace itc::frontend {

Expr cubicWeight(Expr distance, double a) {
  Expr near = ((a + 2) * distance - (a + 3)) * distance * distance + 1;
  Expr far = (((distance - 5) * distance + 8) * distance - 4) * a;
  return where(less(distance, 1), near, where(less(distance, 2), far, 0));
}

static Tap withinBorder(Tap tap, const Dim &extent, Border border) {
  Expr clamped = clamp(tap.index, 0, extent - 1);
  if (border == Border::Zeros)
    return {clamped, where(equal(tap.index, clamped), tap.weight, 0)};
  if (border == Border::Repeat)
    return {clamped, tap.weight};
  bool atEdge = border == Border::ReflectAtEdge;
  Dim period = max(atEdge ? 2 * extent : 2 * extent - 2, 1);
  Expr phase = floorMod(tap.index, period);
  return {minimum(phase, (atEdge ? period - 1 : period) - phase), tap.weight};
}

Taps tapsAt(Expr positions, const Dim &extent, Interpolation interpolation, Border border) {
  if (interpolation == Interpolation::Nearest) {
    Expr index = convert(unary(UnaryKind::Round, positions), ElementType::I64);
    return {withinBorder({index, positions.graph().scalar(1)}, extent, border)};
  }
  constexpr double sharpness = -0.75;
  Expr below = unary(UnaryKind::Floor, positions);
  int reach = interpolation == Interpolation::Linear ? 1 : 2;
  Taps taps;
  for (int offset = 1 - reach; offset <= reach; ++offset) {
    Expr distance = abs(positions - below - offset);
    taps.push_back(withinBorder({convert(below + offset, ElementType::I64),
                                 reach == 1 ? 1 - distance : cubicWeight(distance, sharpness)},
                                extent, border));
  }
  return taps;
}

Expr sample(Expr x, const std::vector<Expr> &leading, llvm::ArrayRef<Taps> taps, BinaryKind kind) {
  if (taps.empty())
    return gather(x, leading);
  Expr total;
  for (const Tap &tap : taps.front()) {
    std::vector<Expr> indices = leading;
    indices.push_back(tap.index);
    Expr term = tap.weight * sample(x, indices, taps.drop_front(), kind);
    total = total ? binary(kind, total, term) : term;
  }
  return total;
}

Expr sampleGrid(Expr x, Expr grid, Interpolation interpolation, PadMode padding,
                bool alignsCorners) {
  int64_t axes = x.expectRankAtLeast(3).rank() - 2;
  if (grid.rank() != x.rank() || axes > 3)
    fail("cannot sample ", bracketed(x.shape()), " at a grid of ", bracketed(grid.shape()));
  grid = conform(grid, hir::withExtent(hir::withExtent(grid.shape(), 0, x.dim(0)), axes + 1, axes));
  Border reflection = alignsCorners ? Border::ReflectAtCenter : Border::ReflectAtEdge;
  Border border = padding == PadMode::Constant ? Border::Zeros
                  : padding == PadMode::Edge   ? Border::Repeat
                                               : reflection;
  std::vector<Taps> taps;
  for (int64_t axis : hir::axisRange(0, axes)) {
    const Dim &extent = x.dim(2 + axis);
    Expr shifted = unsqueeze(take(grid, x.graph().size(axes - 1 - axis), -1), {1}) + 1;
    Expr positions = alignsCorners ? shifted * 0.5 * (extent - 1) : (shifted * extent - 1) * 0.5;
    taps.push_back(tapsAt(positions, extent, interpolation, border));
  }
  Expr result =
      sample(convert(x, ElementType::F32), {indicesAlong(x, 0), indicesAlong(x, 1)}, taps);
  return convert(result, x.type());
}

Expr transformGrid(Expr matrices, const Shape &spatial, bool alignsCorners) {
  GraphBuilder &graph = matrices.graph();
  int64_t axes = std::ssize(spatial);
  matrices = conform(matrices, {matrices.dim(0), axes, axes + 1});
  auto column = [&](int64_t index) {
    return unsqueeze(take(matrices, graph.size(index), 2), hir::axisRange(1, 1 + axes));
  };
  Expr grid = column(axes);
  for (int64_t axis : hir::axisRange(0, axes)) {
    const Dim &extent = spatial[axis];
    graph.requireNonNegative(extent);
    Expr twice = convert(graph.iota(axes + 2, 1 + axis, extent), ElementType::F32) * 2;
    Expr points = (alignsCorners ? twice / max(extent - 1, 1) : (twice + 1) / extent) - 1;
    grid = grid + column(axes - 1 - axis) * points;
  }
  return grid;
}

} // namespace itc::frontend
