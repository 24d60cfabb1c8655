//===- Reductions.cpp - Operations that combine elements along axes -------===//

#include "itc/Frontend/Operations.h"

namespace itc::frontend {

Expr reduce(ReduceKind kind, Expr x, const Extents &axes) {
  if (x.type() == ElementType::Bool && (kind == ReduceKind::Min || kind == ReduceKind::Max))
    return convert(reduce(kind, convert(x, ElementType::U8), axes), ElementType::Bool);
  return x.with(x.emit().reduce(kind, x.value(), normalizeAxes(axes, x.rank())));
}

Expr mean(Expr x, const Extents &axes) {
  return x.with(x.emit().mean(x.value(), normalizeAxes(axes, x.rank())));
}

Expr scan(ReduceKind kind, Expr x, int64_t axis) {
  return x.with(
      x.emit().create<hir::ScanOp>(hir::typeOf(x.value()), kind, x.value(), x.axis(axis)));
}

Expr argExtreme(ReduceKind kind, Expr x, int64_t axis, bool picksLast) {
  Expr isExtreme = equal(x, reduce(kind, x, {axis}));
  // A NaN is the extreme wherever there is one, but equals nothing.
  if (isFloat(x.type()))
    isExtreme = isExtreme | notEqual(x, x);
  Expr indices = indicesAlong(x, axis);
  if (picksLast)
    return reduce(ReduceKind::Max, where(isExtreme, indices, 0), {axis});
  return reduce(ReduceKind::Min, where(isExtreme, indices, x.dim(axis)), {axis});
}

Expr softmax(Expr x, int64_t axis) { return x.with(x.emit().softmax(x.value(), x.axis(axis))); }

Expr normalize(Expr x, int64_t firstAxis, float epsilon, bool centered) {
  Expr rows = flattenFrom(x, x.axis(firstAxis));
  return reshape(x.with(x.emit().norm(rows.value(), epsilon, centered)), x.shape());
}

} // namespace itc::frontend
