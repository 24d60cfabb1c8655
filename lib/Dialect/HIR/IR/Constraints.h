//===- Constraints.h - Checks an op against its labelled constraints ------===//

#pragma once

#include "itc/Dialect/HIR/IR/HIROps.h"
#include "itc/Support/Error.h"

namespace itc::hir {

/// Reports the first constraint that an op breaks, under its label in the op's
/// description. Each check returns whether it holds, so that `&&` chains them.
class Constraints {
public:
  explicit Constraints(mlir::Operation *op) : op(op) {}

  template <typename... Parts>
  bool holds(const char *label, bool condition, const Parts &...expectation) const {
    if (!condition)
      op->emitOpError(cat("(", label, ") expected ", expectation...));
    return condition;
  }

  bool hasShape(const char *label, const char *subject, mlir::Value value,
                const Shape &shape) const {
    return holds(label, shapeOf(value) == shape, subject, " to have the shape ", bracketed(shape),
                 ", but found ", bracketed(shapeOf(value)));
  }

  bool broadcasts(const char *label, const Shape &from, const Shape &to) const {
    return holds(label, broadcastsTo(from, to), "a shape that broadcasts to ", bracketed(to),
                 ", but found ", bracketed(from));
  }

  bool haveOneElementType(const char *label, mlir::Value first, mlir::Value second) const {
    ElementType expected = typeOf(first).getHostType(), found = typeOf(second).getHostType();
    return holds(label, expected == found, "one element type, but found ", expected, " and ",
                 found);
  }

  /// `kinds` lists the letters of `kindOf` that are allowed.
  bool hasElementsOf(const char *label, mlir::Value value, llvm::StringRef kinds) const {
    ElementType type = typeOf(value).getHostType();
    return holds(label, kinds.contains(kindOf(type)), "elements that it is defined for, but found ",
                 type);
  }

  bool isAxisOf(const char *label, int64_t axis, mlir::Value value) const {
    int64_t rank = typeOf(value).getRank();
    return holds(label, axis >= 0 && axis < rank, "an axis below the rank ", rank, ", but found ",
                 axis);
  }

  bool hasLength(const char *label, const char *subject, size_t length, size_t expected) const {
    return holds(label, length == expected, subject, " to have ", expected, " entries, but found ",
                 length);
  }

private:
  mlir::Operation *op;
};

} // namespace itc::hir
