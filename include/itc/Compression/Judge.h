//===- Judge.h - A model's error, over all of its outputs -----------------===//

#pragma once

#include "itc/Compression/Request.h"
#include "itc/Numerics/Metrics.h"
#include "itc/Support/Stream.h"

#include "mlir/IR/BuiltinOps.h"

namespace itc {

class Padding;

/// Compares outputs with those of the float model, each by its own criterion.
class Judge {
public:
  /// Takes each output's metric and limit from the request, or else the defaults. `module` is
  /// the float model in `mir`, and must outlive the judge and its copies.
  Judge(mlir::ModuleOp module, const Request &request);

  /// Sees one judged output of one call. `index` is its place in `outputs()`.
  using Witness = llvm::function_ref<void(size_t index, const Tensor &reference,
                                          const Tensor &candidate, Parts parts)>;
  /// Runs `candidate` through a stream, and adds that as one sample.
  void add(const Stream &stream, const Recording &reference, const Runner &candidate,
           Witness witness = {});
  /// Compares a recording with itself, which shows how sure of its classes the model is.
  void addReference(const Stream &stream, const Recording &reference);

  /// A `share` of the first judged output's limit, as an additive error. Errors of the whole model
  /// are in these units: another output's counts by its share of its own limit.
  double limit(double share = 1) const {
    return sums.front().criterion.toAdditive(share * sums.front().criterion.limit);
  }
  double inCommonUnits(const ErrorSum &sum, double error) const;

  /// For each sample, the sum of all outputs' `ErrorSum::steadyErrors`.
  std::vector<double> steadyErrors() const;
  /// The largest of the outputs' `ErrorSum::upperBound`.
  double upperBound() const;
  /// The output that is furthest over its limit.
  const ErrorSum &worst() const;
  const std::vector<ErrorSum> &outputs() const { return sums; }

private:
  std::vector<TensorSpec> inputs;
  std::shared_ptr<Padding> padding;
  std::vector<ErrorSum> sums;
  /// For each of `sums`, the operand of the function's `return`.
  std::vector<mlir::OpOperand *> returned;
};

} // namespace itc
