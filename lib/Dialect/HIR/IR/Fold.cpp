//===- Fold.cpp - Computes at compile time what can be --------------------===//

#include "Fold.h"

#include "itc/Dialect/HIR/IR/Evaluate.h"
#include "itc/Support/Error.h"

using namespace mlir;

namespace itc::hir {

/// How many times larger than its operands together a folded constant may be.
static constexpr int64_t maxGrowth = 2;

static Attribute foldElements(Operation *op, int64_t resultSize) {
  int64_t stored = 0;
  for (Value operand : op->getOperands()) {
    if (isConstant(operand))
      stored += *product(shapeOf(operand)).constant();
    else if (!isa_and_present<IotaOp, BroadcastOp>(operand.getDefiningOp()))
      return {};
  }
  int64_t limit = std::max(maxInlineElements, maxGrowth * stored);
  if (resultSize > limit)
    return {};
  std::vector<Tensor> operands;
  for (Value operand : op->getOperands()) {
    std::optional<Tensor> tensor = expandConstant(operand, limit);
    if (!tensor)
      return {};
    operands.push_back(*tensor);
  }
  return toAttribute(op->getContext(), evaluate(op, operands));
}

Attribute foldConstants(Operation *op) {
  if (op->hasTrait<Named>() || isa<IotaOp, BroadcastOp, IfOp, WhileOp>(op) ||
      op->getNumResults() == 0)
    return {};
  std::optional<Extents> shape = toExtents(shapeOf(op->getResult(0)));
  if (!shape)
    return {};
  try {
    int64_t size = elementCount(*shape);
    if (Attribute result = foldElements(op, size))
      return result;
    return size <= maxInlineElements ? foldSizes(op) : Attribute();
  } catch (const Error &) {
    // The op needs a free dimension, or it fails, which is for a run to report.
    return {};
  }
}

//===----------------------------------------------------------------------===//
// Identities
//===----------------------------------------------------------------------===//

/// The input of an op that does nothing unless it changes the type.
template <typename Op>
static OpFoldResult foldUnchangedType(Op op) {
  if (op.getInput().getType() == op.getType())
    return op.getInput();
  return {};
}

/// The same for an op that, applied twice, is as good as the second application alone.
template <typename Op>
static OpFoldResult foldChain(Op op) {
  auto previous = op.getInput().template getDefiningOp<Op>();
  if (!previous || op.getInput().getType() == op.getType())
    return foldUnchangedType(op);
  if (previous.getInput().getType() == op.getType())
    return previous.getInput();
  op.getInputMutable().assign(previous.getInput());
  return op.getResult();
}

OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValue(); }

OpFoldResult CastOp::fold(FoldAdaptor) { return foldUnchangedType(*this); }

OpFoldResult PadOp::fold(FoldAdaptor) { return foldUnchangedType(*this); }

OpFoldResult ReduceOp::fold(FoldAdaptor) { return foldUnchangedType(*this); }

OpFoldResult BroadcastOp::fold(FoldAdaptor) { return foldChain(*this); }

OpFoldResult ReshapeOp::fold(FoldAdaptor adaptor) {
  // A blob has no shape, so there is no need to read it.
  if (isa_and_present<BlobAttr>(adaptor.getInput()) && toExtents(getType().getShape()))
    return adaptor.getInput();
  return foldChain(*this);
}

OpFoldResult TransposeOp::fold(FoldAdaptor) {
  auto previous = getInput().getDefiningOp<TransposeOp>();
  if (!previous)
    return llvm::is_sorted(getPermutation()) ? getInput() : OpFoldResult();
  Extents combined = permuted(previous.getPermutation().vec(), getPermutation());
  if (llvm::is_sorted(combined))
    return previous.getInput();
  setPermutation(combined);
  getInputMutable().assign(previous.getInput());
  return getResult();
}

OpFoldResult SliceOp::fold(FoldAdaptor) {
  if (llvm::all_of(axisRange(0, getType().getRank()), [&](int64_t axis) { return keeps(axis); }))
    return getInput();
  return {};
}

OpFoldResult ConcatOp::fold(FoldAdaptor) {
  // The other inputs, if any, are empty.
  for (Value input : getInputs())
    if (input.getType() == getType())
      return input;
  return {};
}

} // namespace itc::hir
