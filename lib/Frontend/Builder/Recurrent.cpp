//===- Recurrent.cpp - Recurrent layers -----------------------------------===//

#include "itc/Frontend/ControlFlow.h"
#include "itc/Support/Error.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace itc::frontend {

using hir::Activation;
using hir::RecurrentOp;

void GraphBuilder::asPart(const std::string &part, function_ref<void()> body) {
  llvm::SaveAndRestore outerName(nodeName, nodeName.empty() ? part : cat(nodeName, ".", part));
  body();
}

static ArrayAttr activationsOf(MLIRContext *context, const Recurrence &layer) {
  std::vector<Activation> activations = layer.activations;
  if (activations.empty()) {
    activations.assign(RecurrentOp::countActivations(layer.kind), Activation::Tanh);
    if (layer.kind != hir::CellKind::Simple)
      activations.front() = Activation::Sigmoid;
  }
  return ArrayAttr::get(context,
                        llvm::map_to_vector(activations, [&](Activation each) -> Attribute {
                          return hir::ActivationAttr::get(context, each);
                        }));
}

Exprs recur(Expr x, const Recurrence &layer) {
  GraphBuilder &graph = x.graph();
  if (x.rank() != 3)
    fail("expected an input of steps, rows and features, but found ", bracketed(x.shape()));
  Dim width = layer.stateWeight.dim(-1), columns = width * RecurrentOp::countGates(layer.kind);
  auto conformed = [](Expr operand, const Shape &shape) {
    return operand ? conform(operand, shape).value() : Value();
  };

  // All steps' inputs are multiplied at once. Only a GRU's reset keeps the biases apart.
  Expr projected, stateBias = layer.stateBias;
  graph.asPart("input" + layer.suffix, [&] {
    Expr weight = conform(layer.inputWeight, {columns, layer.inputWeight.dim(-1)});
    projected = matmul(x, swapAxes(weight, 0, 1));
  });
  if (layer.inputBias)
    projected = projected + conform(layer.inputBias, {columns});
  if (stateBias && layer.kind != hir::CellKind::GRU)
    projected = projected + conform(std::exchange(stateBias, {}), {columns});

  Shape stateShape{x.dim(1), width};
  Exprs initial = layer.states;
  initial.resize(RecurrentOp::countStates(layer.kind));
  SmallVector<Value> states;
  SmallVector<Type> types{hir::typeOf(projected.value()).withShape({x.dim(0), x.dim(1), width})};
  for (Expr state : initial) {
    states.push_back(
        conformed(state ? state : broadcastTo(graph.scalar(0), stateShape), stateShape));
    types.push_back(states.back().getType());
  }

  StringAttr name;
  graph.asPart("state" + layer.suffix, [&] { name = graph.newLayerName(); });
  Builder attributes(name.getContext());
  Expr lengths = layer.lengths ? convert(layer.lengths, ElementType::I64) : Expr();
  Value weight = swapAxes(conform(layer.stateWeight, {columns, width}), 0, 1).value();
  Value bias = conformed(stateBias, {columns}), peepholes = conformed(layer.peepholes, {width * 3});
  Exprs results;
  for (Value result : graph.emit().createMany<RecurrentOp>(
           types, layer.kind, projected.value(), weight, states, bias,
           conformed(lengths, {x.dim(1)}), peepholes, activationsOf(name.getContext(), layer),
           layer.clip ? attributes.getF32FloatAttr(*layer.clip) : nullptr, layer.reverse, name))
    results.push_back(x.with(result));
  return results;
}

} // namespace itc::frontend
