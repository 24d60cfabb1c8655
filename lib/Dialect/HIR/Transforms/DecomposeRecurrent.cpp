//===- DecomposeRecurrent.cpp - A loop around a cell ----------------------===//

#include "Decompose.h"

using namespace mlir;

namespace itc::hir {
namespace {

/// One step of a `hir.recurrent`.
class Cell {
public:
  Cell(Emitter &emit, RecurrentOp op)
      : emit(emit), op(op), width(shapeOf(op.getStates().front()).back()) {}

  /// The next states, given a row of the input.
  SmallVector<Value> step(Value row, ValueRange states);

private:
  /// The columns of `count` gates, from gate `first` on.
  Value gates(Value value, int64_t first, int64_t count = 1);
  /// The state times the weight's columns for those gates, plus their bias.
  Value project(Value state, int64_t first, int64_t count);
  Value activate(size_t role, Value x, bool clips = true);
  SmallVector<Value> stepLSTM(Value row, Value hidden, Value cell);
  Value stepGRU(Value row, Value hidden);

  Emitter &emit;
  RecurrentOp op;
  Dim width;
};

} // namespace

Value Cell::gates(Value value, int64_t first, int64_t count) {
  int64_t last = typeOf(value).getRank() - 1;
  return emit.slice(value, withExtent(Shape(last + 1, 0), last, width * first),
                    Extents(last + 1, 1), withExtent(shapeOf(value), last, width * count));
}

Value Cell::project(Value state, int64_t first, int64_t count) {
  Value sums = emit.matmul(state, gates(op.getWeight(), first, count), op.getLayerAttr());
  if (!op.getBias())
    return sums;
  return emit.add(sums, emit.reshape(gates(op.getBias(), first, count), {1, width * count}));
}

Value Cell::activate(size_t role, Value x, bool clips) {
  auto bound = [&](BinaryKind kind, Value value, double limit) {
    return emit.binary(kind, value, emit.scalar(limit, value));
  };
  if (FloatAttr clip = op.getClipAttr(); clip && clips)
    x = bound(BinaryKind::Min, bound(BinaryKind::Max, x, -clip.getValueAsDouble()),
              clip.getValueAsDouble());
  switch (cast<ActivationAttr>(op.getActivations()[role]).getValue()) {
  case Activation::Sigmoid:
    return emit.unary(UnaryKind::Sigmoid, x);
  case Activation::Tanh:
    return emit.unary(UnaryKind::Tanh, x);
  case Activation::Relu:
    return bound(BinaryKind::Max, x, 0);
  case Activation::HardSigmoid:
    x = emit.add(emit.mul(x, emit.scalar(0.2, x)), emit.scalar(0.5, x));
    return bound(BinaryKind::Min, bound(BinaryKind::Max, x, 0), 1);
  }
  llvm_unreachable("unknown activation");
}

SmallVector<Value> Cell::stepLSTM(Value row, Value hidden, Value cell) {
  Value sums = emit.add(project(hidden, 0, 4), row);
  auto gate = [&](int64_t index, int64_t peephole) {
    Value sum = gates(sums, index);
    if (Value peepholes = op.getPeepholes())
      sum = emit.add(sum, emit.mul(cell, emit.reshape(gates(peepholes, peephole), {1, width})));
    return activate(0, sum);
  };
  Value input = gate(0, 0);
  Value forget =
      op.getKind() == CellKind::CoupledLSTM ? emit.sub(emit.scalar(1, input), input) : gate(1, 1);
  cell = emit.add(emit.mul(forget, cell), emit.mul(input, activate(1, gates(sums, 2))));
  return {emit.mul(gate(3, 2), activate(2, cell, /*clips=*/false)), cell};
}

Value Cell::stepGRU(Value row, Value hidden) {
  bool resetsFirst = op.getKind() == CellKind::ResetFirstGRU;
  Value sums = project(hidden, 0, resetsFirst ? 2 : 3);
  auto gate = [&](int64_t index) {
    return activate(0, emit.add(gates(sums, index), gates(row, index)));
  };
  Value recalled =
      resetsFirst ? project(emit.mul(gate(0), hidden), 2, 1) : emit.mul(gate(0), gates(sums, 2));
  Value fresh = activate(1, emit.add(recalled, gates(row, 2)));
  return emit.add(fresh, emit.mul(gate(1), emit.sub(hidden, fresh)));
}

SmallVector<Value> Cell::step(Value row, ValueRange states) {
  if (states.size() == 2)
    return stepLSTM(row, states[0], states[1]);
  if (op.getKind() != CellKind::Simple)
    return {stepGRU(row, states[0])};
  return {activate(0, emit.add(project(states[0], 0, 1), row))};
}

SmallVector<Value> expand(Emitter &emit, RecurrentOp op) {
  const Shape &shape = shapeOf(op.getInput());
  auto inOrder = [&](Value sequence) {
    return op.getReverse()
               ? emit.slice(sequence, {shape[0] - 1, 0, 0}, {-1, 1, 1}, shapeOf(sequence))
               : sequence;
  };
  Loop header{.limit = shape[0], .carried = op.getStates(), .sequences = {inOrder(op.getInput())}};
  if (op.getLengths())
    header.sequences.push_back(
        inOrder(emit.compare(CompareKind::Lt, emit.iota(3, 0, shape[0]),
                             emit.reshape(op.getLengths(), {1, shape[1], 1}))));

  size_t count = header.carried.size();
  SmallVector<Value> results = emit.loop(header, [&](ValueRange arguments) {
    SmallVector<Value> next = Cell(emit, op).step(arguments[count], arguments.take_front(count));
    Value output = next.front();
    if (op.getLengths()) {
      Value isLive = arguments.back();
      output = emit.select(isLive, output, emit.scalar(0, output));
      for (auto [state, before] : llvm::zip(next, arguments))
        state = emit.select(isLive, state, before);
    }
    next.push_back(output);
    return next;
  });
  Value outputs = inOrder(results.pop_back_val());
  results.insert(results.begin(), outputs);
  return results;
}

} // namespace itc::hir
