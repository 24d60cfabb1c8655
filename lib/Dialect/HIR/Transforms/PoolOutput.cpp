//===- PoolOutput.cpp - One vector for each sequence ----------------------===//

#include "itc/Dialect/HIR/IR/Emitter.h"
#include "itc/Dialect/HIR/IR/Model.h"
#include "itc/Dialect/HIR/Transforms/Passes.h"
#include "itc/Dialect/HIR/Transforms/Running.h"
#include "itc/Support/Error.h"

using namespace mlir;

namespace itc::hir {

#define GEN_PASS_DEF_POOLOUTPUTPASS
#include "itc/Dialect/HIR/Transforms/Passes.h.inc"

/// The input that marks real tokens, as `[batch, sequence, 1]`: 1 for them and 0 for padding.
static Value buildMask(Emitter &emit, func::FuncOp function, Value states) {
  Shape shape = withExtent(shapeOf(states), 2, 1);
  SmallVector<Value> masks;
  for (auto [input, argument] : llvm::zip(getInputs(function), function.getArguments()))
    if (input.shape.size() == 2 && StringRef(input.name).contains_insensitive("mask"))
      masks.push_back(argument);
  if (masks.size() > 1)
    fail("expected one input with 'mask' in its name to pool by, but found ", masks.size());
  if (masks.empty()) {
    // Pooling over padding would give wrong vectors, and no sign of it.
    function.walk([](AttentionOp op) {
      if (op.getMask() && shapeOf(op.getMask()).front() != 1)
        fail("the model masks positions, but has no input with 'mask' in its name to pool by");
    });
    return emit.broadcast(emit.scalar(1, states), shape);
  }
  Value mask = emit.compare(CompareKind::Ne, masks[0], emit.scalar(0, masks[0]));
  if (shapeOf(mask) != Shape{shape[0], shape[1]})
    fail("expected the mask to have the shape ", bracketed(Shape{shape[0], shape[1]}),
         ", but found ", bracketed(shapeOf(mask)));
  return emit.reshape(emit.cast(mask, typeOf(states).getHostType()), shape);
}

static Value poolStates(Emitter &emit, func::FuncOp function, Value states, StringRef mode) {
  const Shape &shape = shapeOf(states);
  if (mode == "first")
    return emit.slice(states, Shape(3), {1, 1, 1}, withExtent(shape, 1, 1));
  Value mask = buildMask(emit, function, states);
  auto sum = [&](Value value) { return emit.reduce(ReduceKind::Sum, value, {1}); };
  if (mode == "mean")
    return emit.div(sum(emit.mul(states, mask)),
                    emit.binary(BinaryKind::Max, sum(mask), emit.scalar(1, mask)));
  if (mode != "last")
    fail("expected to pool by mean, first or last, but found '", mode.str(), "'");
  Value last = emit.reduce(
      ReduceKind::Max, emit.mul(emit.iota(3, 1, shape[1]), emit.cast(mask, ElementType::I64)), {1});
  return emit.gather(states, {emit.iota(3, 0, shape[0]), last, emit.iota(3, 2, shape[2])});
}

void poolOutput(ModuleOp module, StringRef mode, bool normalize) {
  func::FuncOp function = getMainFunction(module);
  Operation *terminator = function.front().getTerminator();
  std::vector<TensorSpec> outputs = getOutputs(function);
  auto output = std::ranges::find_if(
      outputs, [](const TensorSpec &spec) { return isFloat(spec.type) && spec.shape.size() == 3; });
  if (output == outputs.end())
    fail("expected an output of floats with the shape [batch, sequence, features] to pool");

  OpBuilder builder(terminator);
  Emitter emit(builder, terminator->getLoc());
  Value states = emit.cast(terminator->getOperand(output - outputs.begin()), ElementType::F32);
  if (mode != "mean" && !provablyAtMost(1, output->shape[1]))
    RequireOp::create(builder, terminator->getLoc(),
                      DimsAttr::get(module.getContext(), Shape{1, output->shape[1]}),
                      builder.getStringAttr("a sequence needs at least {0} token to be pooled"));
  Value pooled =
      emit.reshape(poolStates(emit, function, states, mode), {output->shape[0], output->shape[2]});
  if (normalize) {
    Value length =
        emit.unary(UnaryKind::Sqrt, emit.reduce(ReduceKind::Sum, emit.mul(pooled, pooled), {1}));
    pooled = emit.div(pooled, emit.binary(BinaryKind::Max, length, emit.scalar(1e-12, length)));
  }
  terminator->setOperands(emit.cast(pooled, output->type));
  function.removeResAttrsAttr();
  function.setType(
      builder.getFunctionType(function.getArgumentTypes(), terminator->getOperandTypes()));
  function.setResultAttr(0, HIRDialect::nameAttrName, builder.getStringAttr("sentence_embedding"));
}

namespace {
struct PoolOutputPass : impl::PoolOutputPassBase<PoolOutputPass> {
  using Base::Base;
  void runOnOperation() override {
    if (failed(
            diagnoseErrors(getOperation(), [&] { poolOutput(getOperation(), mode, normalize); })))
      signalPassFailure();
  }
};
} // namespace

} // namespace itc::hir
