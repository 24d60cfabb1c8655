//===- Interpreter.cpp - The oracle for passes and for generated code -----===//

#include "itc/Dialect/HIR/Transforms/Interpreter.h"

#include "itc/Dialect/HIR/IR/Evaluate.h"
#include "itc/Dialect/HIR/Transforms/Passes.h"
#include "itc/Support/Error.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace itc::hir {
namespace {

using Tensors = std::vector<Tensor>;

class Interpreter {
public:
  explicit Interpreter(Bindings bindings) : bindings(std::move(bindings)) {}

  Tensors run(Block &block, std::span<const Tensor> arguments);

private:
  /// The operands of `op`. Those that it is the last to read are forgotten.
  Tensors takeOperands(Operation *op);
  void define(ValueRange values, std::span<const Tensor> tensors);
  /// Checks the requirements from `first` up to the next size that is bound.
  void checkRequirements(Operation *first);
  void bind(BindSizeOp op, int64_t size);
  Tensors repeat(WhileOp op, const Tensors &operands);

  struct Entry {
    Tensor tensor;
    unsigned pendingUses;
  };
  DenseMap<Value, Entry> entries;
  Bindings bindings;
};

} // namespace

Tensors Interpreter::takeOperands(Operation *op) {
  Tensors operands;
  for (Value operand : op->getOperands()) {
    // A constant may lie above the op that binds its sizes.
    if (auto constant = operand.getDefiningOp<ConstantOp>()) {
      operands.push_back(evaluate(constant, {}, bindings));
      continue;
    }
    Entry &entry = entries[operand];
    operands.push_back(entry.tensor);
    if (operand.getParentBlock() == op->getBlock() && --entry.pendingUses == 0)
      entries.erase(operand);
  }
  return operands;
}

void Interpreter::define(ValueRange values, std::span<const Tensor> tensors) {
  for (auto [value, tensor] : llvm::zip_equal(values, tensors))
    entries[value] = {tensor, value.getNumUses()};
}

void Interpreter::checkRequirements(Operation *first) {
  for (Operation *op = first; op && !isa<BindSizeOp>(op); op = op->getNextNode())
    if (auto require = dyn_cast<RequireOp>(op))
      if (Extents sizes = bindings(require.getCondition()); sizes[0] > sizes[1])
        fail(RequireOp::explain(require.getMessage().str(), sizes[0], sizes[1]));
}

void Interpreter::bind(BindSizeOp op, int64_t size) {
  if (int64_t limit = bindings(op.getLimit().front()); size < 0 || size > limit)
    fail(RequireOp::explain(op.getMessage(), size, limit));
  bindings.bind(op.getName().str(), size);
  checkRequirements(op->getNextNode());
}

Tensors Interpreter::repeat(WhileOp op, const Tensors &operands) {
  auto carried = static_cast<int64_t>(op.getCarried().size());
  Tensors results(operands.begin(), operands.begin() + carried);
  for (Value stack : op.getStacks())
    results.emplace_back(typeOf(stack).getHostType(), bindings(shapeOf(stack)));

  int64_t limit = op.getLimitAttr() ? bindings(op.getLimitAttr().getValue().front()) : INT64_MAX;
  for (int64_t step = 0; step < limit && (!op.getConditional() || results[0].at<bool>(0)); ++step) {
    Tensors arguments(results.begin(), results.begin() + carried);
    for (const Tensor &sequence : llvm::drop_begin(operands, carried))
      arguments.push_back(
          sequence.rows(step, 1).reshaped({sequence.shape().begin() + 1, sequence.shape().end()}));
    Tensors yielded = run(op.getBody(), arguments);
    std::copy_n(yielded.begin(), carried, results.begin());
    for (auto [row, stack] : llvm::drop_begin(llvm::zip_equal(yielded, results), carried))
      std::ranges::copy(row.bytes(), stack.rows(step, 1).data());
  }
  return results;
}

Tensors Interpreter::run(Block &block, std::span<const Tensor> arguments) {
  define(block.getArguments(), arguments);
  checkRequirements(&block.front());
  for (Operation &op : block.without_terminator()) {
    Tensors operands = takeOperands(&op);
    llvm::TypeSwitch<Operation *>(&op)
        .Case<ConstantOp, RequireOp>([](auto) {})
        .Case([&](BindSizeOp typed) { bind(typed, operands[0].at<int64_t>(0)); })
        .Case([&](IfOp) {
          define(op.getResults(), run(op.getRegion(operands[0].at<bool>(0) ? 0 : 1).front(), {}));
        })
        .Case([&](WhileOp typed) { define(op.getResults(), repeat(typed, operands)); })
        .Default(
            [&](auto) { define(op.getResults(), Tensors{evaluate(&op, operands, bindings)}); });
  }
  return takeOperands(block.getTerminator());
}

std::vector<Tensor> interpret(func::FuncOp function, std::span<const Tensor> inputs) {
  Bindings bindings(getInputs(function), inputs);

  OwningOpRef<func::FuncOp> primitives = function.clone();
  if (failed(decompose(*primitives)))
    fail("cannot decompose the model into primitives");
  return Interpreter(bindings).run(primitives->front(), inputs);
}

} // namespace itc::hir
