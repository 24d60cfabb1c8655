//===- Reordering.h - Scattering and sorting ------------------------------===//

#pragma once

#include "itc/Frontend/Operations.h"

namespace itc::frontend {

/// `x` with `x[indices[0], indices[1], ...] = updates`, given integers for every axis.
/// With a `kind`, each update is combined with what is there; without, the last wins.
Expr scatter(Expr x, const std::vector<Expr> &indices, Expr updates,
             std::optional<ReduceKind> kind = {});
/// The counterpart of `takeAlongAxis`. The updates broadcast to the indices' shape.
Expr scatterAlongAxis(Expr x, Expr indices, Expr updates, int64_t axis,
                      std::optional<ReduceKind> kind = {});

/// The indices that sort `axis`. Equal elements keep their order, and NaN is largest.
Expr argSort(Expr x, int64_t axis, bool descending = false);
/// The `count` largest or smallest elements along `axis`, in order, and their indices.
std::pair<Expr, Expr> topK(Expr x, const Dim &count, int64_t axis, bool largest);

} // namespace itc::frontend
