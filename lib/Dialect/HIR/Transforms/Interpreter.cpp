//===- Interpreter.cpp - The oracle for passes and for generated code -----===//

#include "itc/Dialect/HIR/Transforms/Interpreter.h"

#include "itc/Dialect/HIR/IR/Evaluate.h"
#include "itc/Dialect/HIR/Transforms/Passes.h"
#include "itc/Support/Error.h"

using namespace mlir;

namespace itc::hir {

static Bindings bindInputs(func::FuncOp function, std::span<const Tensor> inputs) {
  std::vector<TensorSpec> specs = getInputs(function);
  Bindings bindings;
  for (auto [name, size] : llvm::zip_equal(freeDimensions(specs), bindDimensions(specs, inputs)))
    bindings.bind(name, size);
  return bindings;
}

static void checkRequirements(Block &body, const Bindings &bindings) {
  for (RequireOp op : body.getOps<RequireOp>())
    if (Extents sizes = bindings(op.getCondition()); sizes[0] > sizes[1])
      fail(RequireOp::explain(op.getMessage().str(), sizes[0], sizes[1]));
}

namespace {

/// The tensors that an op yet to run will read.
class Frame {
public:
  void define(Value value, Tensor tensor) {
    entries[value] = {std::move(tensor), value.getNumUses()};
  }

  /// The operands of `op`. Those that it is the last to read leave the frame.
  std::vector<Tensor> takeOperands(Operation *op) {
    std::vector<Tensor> operands;
    for (Value operand : op->getOperands()) {
      Entry &entry = entries[operand];
      operands.push_back(entry.tensor);
      if (--entry.pendingUses == 0)
        entries.erase(operand);
    }
    return operands;
  }

private:
  struct Entry {
    Tensor tensor;
    unsigned pendingUses;
  };
  DenseMap<Value, Entry> entries;
};

} // namespace

std::vector<Tensor> interpret(func::FuncOp function, std::span<const Tensor> inputs) {
  Bindings bindings = bindInputs(function, inputs);
  checkRequirements(function.front(), bindings);

  OwningOpRef<func::FuncOp> primitives = function.clone();
  if (failed(decompose(*primitives)))
    fail("cannot decompose the model into primitives");
  Block &body = primitives->front();

  Frame frame;
  for (auto [argument, input] : llvm::zip_equal(body.getArguments(), inputs))
    frame.define(argument, input);
  for (Operation &op : body.without_terminator()) {
    if (isa<RequireOp>(op))
      continue;
    Tensor result = evaluate(&op, frame.takeOperands(&op), bindings);
    frame.define(op.getResult(0), std::move(result));
  }
  return frame.takeOperands(body.getTerminator());
}

} // namespace itc::hir
