//===- Sizes.h - Sizes that depend on the data ----------------------------===//

#pragma once

#include "Emitter.h"

namespace itc::codegen {

/// The sizes that a function's `hir.bind_size` ops name. Memory is laid out before they
/// are known, for the largest values that they can have.
class BoundSizes {
public:
  explicit BoundSizes(mlir::func::FuncOp function);

  /// Gives a size its value, for the code that is emitted until `forget`.
  void bind(hir::BindSizeOp op, Expr value) { values[op.getName()] = value; }
  void forget(hir::BindSizeOp op) { values.erase(op.getName()); }
  /// The value of `name`, or nothing if no op binds it. Throws if it has none yet.
  std::optional<Expr> lookup(const std::string &name) const;

  /// Whether all of the sizes can be computed here.
  bool areKnown(const Shape &sizes) const;
  /// A value that `size` never exceeds.
  Expr upperBound(Emitter &emit, const Dim &size) const;

private:
  struct Range;
  Range rangeOf(Emitter &emit, const Dim &size) const;

  llvm::StringMap<Dim> limits;
  llvm::StringMap<Expr> values;
};

} // namespace itc::codegen
