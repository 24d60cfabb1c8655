//===- Expr.cpp - A tensor in a graph under construction ------------------===//

#include "itc/Frontend/GraphBuilder.h"
#include "itc/Support/Error.h"

namespace itc::frontend {

int64_t normalizeAxis(int64_t axis, int64_t rank) {
  if (axis < -rank || axis >= rank)
    fail("expected an axis of a tensor of rank ", rank, ", but found ", axis);
  return axis < 0 ? axis + rank : axis;
}

Extents normalizeAxes(const Extents &axes, int64_t rank) {
  Extents result;
  for (int64_t axis : axes)
    result.push_back(normalizeAxis(axis, rank));
  llvm::sort(result);
  if (std::ranges::adjacent_find(result) != result.end())
    fail("expected distinct axes, but found ", bracketed(axes));
  return result;
}

int64_t Expr::axis(int64_t axis) const { return normalizeAxis(axis, rank()); }

const Expr &Expr::expectRankAtLeast(int64_t least) const {
  if (rank() < least)
    fail("expected a tensor of rank ", least, " or more, but found ", bracketed(shape()));
  return *this;
}

[[noreturn]] static void failForUnknown(const char *expected, const Expr &operand) {
  fail("expected ", expected, " known at compile time, but found ", operand.type(),
       bracketed(operand.shape()));
}

Shape Expr::asSizes() const {
  if (std::optional<Shape> sizes = hir::getDims(ssa))
    return *sizes;
  failForUnknown("integers that are", *this);
}

Dim Expr::asSize() const {
  Shape sizes = asSizes();
  if (sizes.size() != 1)
    fail("expected one integer, but found ", bracketed(sizes));
  return sizes.front();
}

Extents Expr::asIntegers() const {
  Shape sizes = asSizes();
  if (std::optional<Extents> integers = toExtents(sizes))
    return *integers;
  fail("expected constants, but found ", bracketed(sizes));
}

int64_t Expr::asInteger() const {
  Dim size = asSize();
  if (std::optional<int64_t> integer = size.constant())
    return *integer;
  fail("expected a constant, but found ", size);
}

double Expr::asNumber() const {
  if (std::optional<double> number = hir::getSplat(ssa))
    return *number;
  failForUnknown("one number that is", *this);
}

} // namespace itc::frontend
