//===- Evaluate.h - What each primitive computes --------------------------===//
//
// This is the one definition of the primitives: it folds constants and it runs
// the reference interpreter. It is written to be read, not to be fast.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "itc/Dialect/HIR/IR/HIROps.h"

namespace itc::hir {

/// The values of the free dimensions.
class Bindings {
public:
  Bindings() = default;
  /// The free dimensions of `inputs`, as `arrays` have them.
  Bindings(std::span<const TensorSpec> inputs, std::span<const Tensor> arrays);

  void bind(const std::string &name, int64_t size) { sizes[name] = size; }

  /// Throws if `dim` has a symbol that is not bound.
  int64_t operator()(const Dim &dim) const;
  Extents operator()(const Shape &shape) const;

private:
  std::map<std::string, int64_t> sizes;
};

/// The result of a primitive. Throws for an index that is out of range.
Tensor evaluate(mlir::Operation *op, std::span<const Tensor> operands,
                const Bindings &bindings = {});

/// Repeats the axes of extent 1.
Tensor broadcast(const Tensor &input, const Extents &shape);

/// The result of reducing no elements, as a scalar.
Tensor identityOf(ReduceKind kind, ElementType type);

} // namespace itc::hir
