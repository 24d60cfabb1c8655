//===- ControlFlow.cpp - Branches and loops in an entry point -------------===//
//
// Regions write their results in place. A carried value has two buffers, which trade
// places after each step. A check may return from the middle of a region, so these are
// branches between blocks rather than `scf` ops.
//
//===----------------------------------------------------------------------===//

#include "EntryPoint.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;

/// The tensors whose memory the values that `block` yields are in.
static SmallVector<Value> yieldedBy(Block &block) {
  return llvm::map_to_vector(block.getTerminator()->getOperands(),
                             [](Value value) { return mir::Strided::of(value).base; });
}

void EntryPointEmitter::emitBindSize(hir::BindSizeOp op) {
  Expr value = load(addressOf(op.getValue())), limit = size(op.getLimit().front());
  failIf((value < 0) | (value > limit), op.getMessage(), value, limit);
  boundSizes.bind(op, value);
  checkRequirements(*op->getBlock());
  if (op->getParentOp() == function)
    requestOutputs();
}

void EntryPointEmitter::emitIf(hir::IfOp op) {
  std::array starts{addBlock(), addBlock()};
  Block *end = addBlock();
  LLVM::CondBrOp::create(*this, load(addressOf(op.getCondition())).getValue(), starts[0],
                         starts[1]);
  for (auto [start, region] : llvm::zip_equal(starts, op->getRegions())) {
    setInsertionPointToEnd(start);
    for (auto [yielded, result] : llvm::zip_equal(yieldedBy(region.front()), op.getResults()))
      setAddress(yielded, addressOf(result).address);
    emitBlock(region.front());
    LLVM::BrOp::create(*this, end);
  }
  setInsertionPointToEnd(end);
}

Pointer EntryPointEmitter::rowOf(Value tensor, Expr step) {
  return addressOf(tensor) + step * size(product(ArrayRef(mir::shapeOf(tensor)).drop_front()));
}

void EntryPointEmitter::emitWhile(hir::WhileOp op) {
  Block &body = op.getBody();
  SmallVector<Value> yielded = yieldedBy(body);
  size_t carried = op.getCarried().size();

  // The header takes the step, and then each carried value's current and next buffer.
  SmallVector<Value> state{index(0)};
  for (auto [initial, next] : llvm::zip(op.getCarried(), yielded))
    state.append({addressOf(initial).address, addressOf(next).address});
  Block *header = addBlock(ValueRange(state).getTypes()), *start = addBlock(), *end = addBlock();
  LLVM::BrOp::create(*this, state, header);

  setInsertionPointToEnd(header);
  Expr step(*this, header->getArgument(0));
  state = {step + 1};
  for (size_t number = 0; number < carried; ++number) {
    Value current = header->getArgument(1 + 2 * number), next = header->getArgument(2 + 2 * number);
    setAddress(body.getArgument(number), current);
    setAddress(op.getResult(number), current);
    setAddress(yielded[number], next);
    state.append({next, current});
  }
  Expr limit = op.getLimitAttr() ? size(op.getLimitAttr().getValue().front()) : index(INT64_MAX);
  Expr continues = step < limit;
  if (op.getConditional())
    continues = continues & load(addressOf(body.getArgument(0)));
  LLVM::CondBrOp::create(*this, continues.getValue(), start, end);

  setInsertionPointToEnd(start);
  for (auto [number, sequence] : llvm::enumerate(op.getSequences()))
    setAddress(body.getArgument(carried + number), rowOf(sequence, step).address);
  for (auto [number, stack] : llvm::enumerate(op.getStacks()))
    setAddress(yielded[carried + number], rowOf(stack, step).address);
  emitBlock(body);
  LLVM::BrOp::create(*this, state, header);

  setInsertionPointToEnd(end);
  if (!op.getConditional())
    return;
  for (Value stack : op.getStacks()) {
    Pointer rest = rowOf(stack, step);
    Expr count = (limit - step) * size(product(ArrayRef(mir::shapeOf(stack)).drop_front()));
    strips(count, target.lanes, [&](Expr at, Lanes lanes) { store(0, rest + at, lanes); });
  }
}
