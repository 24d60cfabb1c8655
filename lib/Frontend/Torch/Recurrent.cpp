//===- Recurrent.cpp - ATen's recurrent layers ----------------------------===//

#include "Rules.h"
#include "itc/Frontend/ControlFlow.h"

namespace itc::frontend::torch {

/// `cell` has the kind and the activations only.
static Results stackOfLayers(Node &node, const Recurrence &cell) {
  if (node.flag("train") && node.number("dropout") != 0)
    fail("training mode is not supported; call eval() before exporting");
  node.ignore({"dropout"});
  int64_t depth = node.integer("num_layers"), directions = node.flag("bidirectional") ? 2 : 1;
  int64_t perDirection = node.flag("has_biases") ? 4 : 2;
  Exprs parameters = node.tensors("params"), initial = node.tensors("hx");
  if (depth < 1 || std::ssize(parameters) != depth * directions * perDirection)
    fail("expected ", perDirection, " parameters for each layer and direction; projections are ",
         "not supported");
  auto swapIfBatchFirst = [&](Expr x) { return node.flag("batch_first") ? swapAxes(x, 0, 1) : x; };

  Expr x = swapIfBatchFirst(node["input"]);
  std::vector<Exprs> lastStates(initial.size());
  for (int64_t level : hir::axisRange(0, depth)) {
    Exprs outputs;
    for (int64_t index : hir::axisRange(level * directions, (level + 1) * directions)) {
      llvm::ArrayRef<Expr> own =
          llvm::ArrayRef(parameters).slice(index * perDirection, perDirection);
      Recurrence layer = cell;
      layer.inputWeight = own[0];
      layer.stateWeight = own[1];
      if (own.size() == 4)
        std::tie(layer.inputBias, layer.stateBias) = std::pair{own[2], own[3]};
      for (Expr state : initial)
        layer.states.push_back(squeeze(narrow(state, 0, index, 1), {0}));
      layer.reverse = index % directions == 1;
      layer.suffix = cat(depth > 1 ? cat("_l", level) : "", layer.reverse ? "_reverse" : "");

      Exprs results = recur(x, layer);
      outputs.push_back(results.front());
      for (auto [last, state] : llvm::zip(lastStates, llvm::drop_begin(results)))
        last.push_back(unsqueeze(state, {0}));
    }
    x = concat(outputs, 2);
  }
  Exprs results{swapIfBatchFirst(x)};
  for (const Exprs &states : lastStates)
    results.push_back(concat(states, 0));
  return results;
}

static Results oneStep(Node &node, Recurrence cell) {
  cell.inputWeight = node["w_ih"];
  cell.stateWeight = node["w_hh"];
  cell.inputBias = node.optional("b_ih");
  cell.stateBias = node.optional("b_hh");
  cell.states = node.tensors("hx");
  Exprs results = recur(unsqueeze(node["input"], {0}), cell);
  results.erase(results.begin());
  return results;
}

void addRecurrentRules(Rules &rules) {
  auto add = [&](const char *name, hir::CellKind kind, std::vector<hir::Activation> activations) {
    Recurrence cell{kind, {}, {}};
    cell.activations = std::move(activations);
    rules.add(cat(name, ".input"), [cell](Node &node) { return stackOfLayers(node, cell); });
    rules.add(cat(name, "_cell"), [cell](Node &node) { return oneStep(node, cell); });
  };
  add("lstm", hir::CellKind::LSTM, {});
  add("gru", hir::CellKind::GRU, {});
  add("rnn_tanh", hir::CellKind::Simple, {});
  add("rnn_relu", hir::CellKind::Simple, {hir::Activation::Relu});
}

} // namespace itc::frontend::torch
