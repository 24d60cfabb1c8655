//===- Emitter.h - Creates hir ops, with their types inferred -------------===//

#pragma once

#include "itc/Dialect/HIR/IR/HIROps.h"

#include "mlir/IR/Builders.h"

namespace itc::hir {

/// The operands of a `hir.while`.
struct Loop {
  std::optional<Dim> limit;
  bool conditional = false;
  llvm::SmallVector<mlir::Value> carried, sequences;
};

/// Creates ops at a builder's insertion point and folds them at once. The caller
/// sees to it that axes exist and that operands have matching ranks.
class Emitter {
public:
  using Value = mlir::Value;

  /// With `verifies`, an op that breaks a constraint throws the verifier's message.
  Emitter(mlir::OpBuilder &builder, mlir::Location location, bool verifies = false)
      : builder(builder), location(location), verifies(verifies) {}

  template <typename Op, typename... Arguments>
  Value create(TensorType type, Arguments &&...arguments) {
    return finish(Op::create(builder, location, type, std::forward<Arguments>(arguments)...));
  }
  /// An op with any number of results, which is not folded.
  template <typename Op, typename... Arguments>
  mlir::ResultRange createMany(Arguments &&...arguments) {
    return check(Op::create(builder, location, std::forward<Arguments>(arguments)...))
        ->getResults();
  }
  /// A copy of `op` with other operands, and a result of another shape.
  Value recreate(mlir::Operation *op, mlir::ValueRange operands, const Shape &shape);

  Value constant(const Tensor &tensor);
  /// An i64 tensor of `shape` whose elements are `values`.
  Value sizes(const Shape &values, const Shape &shape);
  /// One element, with the rank and the element type of `like`.
  Value scalar(double value, Value like);
  Value size(const Dim &value, Value like);
  /// The indices below `extent`, along `axis` of a tensor whose other extents are 1.
  Value iota(int64_t rank, int64_t axis, const Dim &extent);

  Value unary(UnaryKind kind, Value input);
  Value binary(BinaryKind kind, Value lhs, Value rhs);
  Value add(Value lhs, Value rhs) { return binary(BinaryKind::Add, lhs, rhs); }
  Value sub(Value lhs, Value rhs) { return binary(BinaryKind::Sub, lhs, rhs); }
  Value mul(Value lhs, Value rhs) { return binary(BinaryKind::Mul, lhs, rhs); }
  Value div(Value lhs, Value rhs) { return binary(BinaryKind::Div, lhs, rhs); }
  Value compare(CompareKind kind, Value lhs, Value rhs);
  Value select(Value condition, Value lhs, Value rhs);
  Value cast(Value input, ElementType type);

  Value reshape(Value input, const Shape &shape);
  Value transpose(Value input, llvm::ArrayRef<int64_t> permutation);
  Value swapAxes(Value input, int64_t first, int64_t second);
  Value broadcast(Value input, const Shape &shape);
  Value slice(Value input, const Shape &starts, llvm::ArrayRef<int64_t> steps, const Shape &shape);
  Value pad(Value input, const Shape &low, const Shape &high, double value);
  Value concat(mlir::ValueRange inputs, int64_t axis);
  Value gather(Value data, mlir::ValueRange indices);
  /// A gather that replaces `axis` of `data` by the axes of `indices`.
  Value take(Value data, Value indices, int64_t axis);
  Value scatter(Value data, mlir::ValueRange indices, Value updates,
                std::optional<ReduceKind> kind = {});
  Value sort(Value input, int64_t axis, bool descending);

  Value reduce(ReduceKind kind, Value input, llvm::ArrayRef<int64_t> axes);
  Value mean(Value input, llvm::ArrayRef<int64_t> axes);
  Value matmul(Value lhs, Value rhs, mlir::StringAttr layer = {});
  Value softmax(Value input, int64_t axis);
  Value norm(Value input, float epsilon, bool centered);

  /// Calls `body` with the insertion point at the end of a region's one block.
  void within(mlir::Region &region, llvm::function_ref<void()> body);
  void yield(mlir::ValueRange values);
  /// A `hir.if` that takes over the blocks of the regions.
  llvm::SmallVector<Value> branch(Value condition, mlir::Region &then, mlir::Region &otherwise);
  /// A `hir.while` that yields what `body` returns. A single step needs no loop.
  llvm::SmallVector<Value>
  loop(const Loop &header, llvm::function_ref<llvm::SmallVector<Value>(mlir::ValueRange)> body);
  void bindSize(llvm::StringRef name, Value value, const Dim &limit);

private:
  mlir::Operation *check(mlir::Operation *op) const;
  Value finish(mlir::Operation *op);

  mlir::OpBuilder &builder;
  mlir::Location location;
  bool verifies;
};

} // namespace itc::hir
