//===- Judge.h - A model's error, over all of its outputs -----------------===//

#pragma once

#include "itc/Compression/Request.h"
#include "itc/Numerics/Metrics.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace itc {

/// Compares outputs with those of the float model, each by its own criterion.
class Judge {
public:
  /// Takes each output's metric and limit from the request, or else the defaults.
  Judge(mlir::func::FuncOp function, const Request &request);

  void add(std::span<const Tensor> reference, std::span<const Tensor> candidate);

  /// The first judged output's limit, as an additive error. Errors of the whole model are
  /// in these units: another output's counts by its share of its own limit.
  double limit() const { return sums.front().criterion.toAdditive(sums.front().criterion.limit); }
  /// For each sample, the sum of all outputs' `ErrorSum::steadyErrors`.
  std::vector<double> steadyErrors() const;
  /// The largest of the outputs' `ErrorSum::upperBound`.
  double upperBound() const;
  /// The output that is furthest over its limit.
  const ErrorSum &worst() const;
  const std::vector<ErrorSum> &outputs() const { return sums; }

private:
  double inCommonUnits(const ErrorSum &sum, double error) const;

  std::vector<ErrorSum> sums;
  std::vector<size_t> positions;
};

} // namespace itc
