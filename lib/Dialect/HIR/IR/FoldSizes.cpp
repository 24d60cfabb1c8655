//===- FoldSizes.cpp - Arithmetic on lists of symbolic sizes --------------===//
//
// Exporters spell a shape out as a small graph of integer ops. Folding those
// here keeps every shape in a type.
//
//===----------------------------------------------------------------------===//

#include "Fold.h"

#include "itc/Dialect/HIR/IR/Evaluate.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace itc::hir {

static std::optional<Dim> combine(BinaryKind kind, const Dim &lhs, const Dim &rhs) {
  switch (kind) {
  case BinaryKind::Add:
    return lhs + rhs;
  case BinaryKind::Sub:
    return lhs - rhs;
  case BinaryKind::Mul:
    return lhs * rhs;
  case BinaryKind::Min:
    return min(lhs, rhs);
  case BinaryKind::Max:
    return max(lhs, rhs);
  case BinaryKind::Div:
    if (std::optional<Dim> exact = lhs.divideExactly(rhs))
      return exact;
    if (!rhs.isNonNegative())
      return std::nullopt;
    // Rounding towards zero is rounding the magnitude down.
    return floorDiv(max(lhs, 0), rhs) - floorDiv(max(0 - lhs, 0), rhs);
  case BinaryKind::Rem:
    if (std::optional<Dim> quotient = combine(BinaryKind::Div, lhs, rhs))
      return lhs - *quotient * rhs;
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

/// 1 or 0, if the comparison is decided whatever the free dimensions are.
static std::optional<Dim> combine(CompareKind kind, const Dim &lhs, const Dim &rhs) {
  auto decide = [](bool holds, bool fails) {
    return holds || fails ? std::optional<Dim>(holds ? 1 : 0) : std::nullopt;
  };
  switch (kind) {
  case CompareKind::Eq:
    return decide(lhs == rhs, provablyDifferent(lhs, rhs));
  case CompareKind::Ne:
    return decide(provablyDifferent(lhs, rhs), lhs == rhs);
  case CompareKind::Lt:
    return decide(provablyLess(lhs, rhs), provablyAtMost(rhs, lhs));
  case CompareKind::Le:
    return decide(provablyAtMost(lhs, rhs), provablyLess(rhs, lhs));
  case CompareKind::Gt:
    return combine(CompareKind::Lt, rhs, lhs);
  case CompareKind::Ge:
    return combine(CompareKind::Le, rhs, lhs);
  }
  llvm_unreachable("unknown comparison");
}

namespace {

/// Stands a tensor of positions in a table in for each tensor of sizes. An op
/// that only moves elements can then be evaluated as it is.
class SizeTable {
public:
  std::optional<Tensor> positionsOf(Value value) {
    // A broadcast of symbolic sizes is not a constant, but is as well known.
    if (auto broadcast = value.getDefiningOp<BroadcastOp>();
        broadcast && provablyAtMost(product(shapeOf(value)), maxInlineElements)) {
      std::optional<Tensor> input = positionsOf(broadcast.getInput());
      return input ? std::optional(evaluate(broadcast, {&*input, 1})) : std::nullopt;
    }
    std::optional<Shape> dims = getDims(value);
    if (!dims)
      return std::nullopt;
    int64_t first = std::ssize(sizes);
    llvm::append_range(sizes, *dims);
    return Tensor::fromValues(typeOf(value).getHostType(), *toExtents(shapeOf(value)),
                              axisRange(first, std::ssize(sizes)));
  }

  Shape lookUp(const Tensor &positions) const {
    return permuted(sizes, positions.toVector<int64_t>());
  }

  /// The sizes in `value`, broadcast to `shape`.
  std::optional<Shape> elementsOf(Value value, const Shape &shape) {
    std::optional<Tensor> positions = positionsOf(value);
    if (!positions)
      return std::nullopt;
    return lookUp(broadcast(*positions, *toExtents(shape)));
  }

private:
  Shape sizes;
};

} // namespace

/// Whether a type is wide enough that sizes never wrap around in it.
static bool holdsSizes(Value value) {
  ElementType type = typeOf(value).getHostType();
  return type == ElementType::I32 || type == ElementType::I64;
}

static std::optional<Shape> foldMovement(Operation *op) {
  SizeTable table;
  std::vector<Tensor> operands;
  for (OpOperand &operand : op->getOpOperands()) {
    bool isFirst = operand.getOperandNumber() == 0;
    bool steers = isa<SelectOp>(op) ? isFirst : isa<GatherOp>(op) && !isFirst;
    std::optional<Tensor> tensor =
        steers ? expandConstant(operand.get()) : table.positionsOf(operand.get());
    if (!tensor)
      return std::nullopt;
    operands.push_back(*tensor);
  }
  return table.lookUp(evaluate(op, operands));
}

template <typename Op>
static std::optional<Shape> foldPairs(Op op) {
  SizeTable table;
  std::optional<Shape> lhs = table.elementsOf(op.getLhs(), shapeOf(op));
  std::optional<Shape> rhs = table.elementsOf(op.getRhs(), shapeOf(op));
  if (!lhs || !rhs)
    return std::nullopt;
  Shape result;
  for (auto [left, right] : llvm::zip(*lhs, *rhs)) {
    std::optional<Dim> element = combine(op.getKind(), left, right);
    if (!element)
      return std::nullopt;
    result.push_back(*element);
  }
  return result;
}

static std::optional<Shape> foldUnary(UnaryOp op) {
  std::optional<Shape> sizes = getDims(op.getInput());
  if (!sizes || (op.getKind() != UnaryKind::Neg && op.getKind() != UnaryKind::Abs))
    return std::nullopt;
  for (Dim &size : *sizes)
    size = op.getKind() == UnaryKind::Neg ? 0 - size : max(size, 0 - size);
  return sizes;
}

static std::optional<Shape> foldReduction(ReduceOp op) {
  std::optional<Shape> sizes = getDims(op.getInput());
  if (!sizes || sizes->empty() || product(shapeOf(op)) != 1)
    return std::nullopt;
  Dim total = sizes->front();
  for (const Dim &size : llvm::drop_begin(*sizes))
    total = *combine(combinerOf(op.getKind()), total, size);
  return Shape{total};
}

Attribute foldSizes(Operation *op) {
  if (!holdsSizes(op->getOperands().back()) ||
      (!isa<CompareOp>(op) && !holdsSizes(op->getResult(0))))
    return {};
  std::optional<Shape> sizes =
      llvm::TypeSwitch<Operation *, std::optional<Shape>>(op)
          .Case<CastOp, SelectOp, ReshapeOp, TransposeOp, SliceOp, ConcatOp, GatherOp>(foldMovement)
          .Case<BinaryOp, CompareOp>([](auto pairwise) { return foldPairs(pairwise); })
          .Case<UnaryOp>(foldUnary)
          .Case<ReduceOp>(foldReduction)
          .Default(std::optional<Shape>());
  return sizes ? toAttribute(*sizes, typeOf(op->getResult(0))) : Attribute();
}

} // namespace itc::hir
