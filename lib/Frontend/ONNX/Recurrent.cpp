//===- Recurrent.cpp - LSTM, GRU and RNN ----------------------------------===//

#include "Rules.h"
#include "itc/Frontend/ControlFlow.h"

namespace itc::frontend::onnx {

using hir::Activation;
using hir::CellKind;

/// The activations of all directions, or none if they are the usual ones.
static std::vector<Activation> readActivations(Node &node) {
  static const std::map<std::string, Activation> known{{"hardsigmoid", Activation::HardSigmoid},
                                                       {"relu", Activation::Relu},
                                                       {"sigmoid", Activation::Sigmoid},
                                                       {"tanh", Activation::Tanh}};
  std::vector<Activation> activations;
  for (const std::string &name :
       node.find<std::vector<std::string>>("activations").value_or(std::vector<std::string>())) {
    auto entry = known.find(llvm::StringRef(name).lower());
    if (entry == known.end())
      fail("the activation '", name, "' is not supported");
    activations.push_back(entry->second);
  }
  for (auto [name, usual] : {std::pair{"activation_alpha", 0.2F}, {"activation_beta", 0.5F}})
    for (float value : node.find<std::vector<float>>(name).value_or(std::vector<float>()))
      if (value != usual && llvm::is_contained(activations, Activation::HardSigmoid))
        fail("expected '", name, "' to be ", usual, ", but found ", value);
  return activations;
}

/// Splits the first axis into equal parts, and joins them in `order`.
static Expr reorder(Expr x, const Extents &order) {
  Dim width = floorDiv(x.dim(0), std::ssize(order));
  x = conform(x, hir::withExtent(x.shape(), 0, width * std::ssize(order)));
  Exprs parts;
  for (int64_t part : order)
    parts.push_back(narrow(x, 0, width * part, width));
  return concat(parts, 0);
}

/// `gates` are the places in ONNX's order of the gates of `hir.recurrent`.
static Results importRecurrent(Node &node, CellKind kind, const Extents &gates) {
  auto reverses = node.choice<std::vector<bool>>(
      "direction", {{"forward", {false}}, {"reverse", {true}}, {"bidirectional", {false, true}}});
  int64_t directions = std::ssize(reverses);
  bool batchFirst = node.flag("layout");
  auto inLayout = [&](Expr x) { return x && batchFirst ? swapAxes(x, 0, 1) : x; };
  if (std::optional<int64_t> width = node.find<int64_t>("hidden_size"))
    node.graph().unify(node[2].dim(-1), *width);
  std::vector<Activation> activations = readActivations(node);
  int64_t roles = hir::RecurrentOp::countActivations(kind);
  if (!activations.empty() && std::ssize(activations) < roles * directions)
    fail("expected ", roles * directions, " activations, but found ", activations.size());

  std::vector<Exprs> outputs;
  for (int64_t direction = 0; direction < directions; ++direction) {
    auto own = [&](Expr x) {
      if (!x)
        return x;
      node.graph().unify(x.dim(0), directions);
      return squeeze(narrow(x, 0, direction, 1), {0});
    };
    Recurrence layer{.kind = kind,
                     .inputWeight = reorder(own(node[1]), gates),
                     .stateWeight = reorder(own(node[2]), gates),
                     .states = {own(inLayout(node.optional(5))), own(inLayout(node.optional(6)))},
                     .lengths = node.optional(4),
                     .clip = node.find<float>("clip"),
                     .reverse = reverses[direction]};
    if (Expr biases = own(node.optional(3))) {
      biases = reshape(biases, {2, -1});
      layer.inputBias = reorder(squeeze(narrow(biases, 0, 0, 1), {0}), gates);
      layer.stateBias = reorder(squeeze(narrow(biases, 0, 1, 1), {0}), gates);
    }
    if (Expr peepholes = own(node.optional(7)))
      layer.peepholes = reorder(peepholes, {0, 2, 1});
    if (!activations.empty())
      layer.activations = llvm::ArrayRef(activations).slice(direction * roles, roles).vec();

    Exprs results = recur(inLayout(node[0]), layer);
    outputs.resize(results.size());
    for (auto [parts, result] : llvm::zip(outputs, results))
      parts.push_back(unsqueeze(result, {-3}));
  }

  Exprs results;
  for (const Exprs &parts : outputs) {
    Expr joined = concat(parts, -3);
    results.push_back(results.empty() && batchFirst ? transpose(joined, {2, 0, 1, 3})
                                                    : inLayout(joined));
  }
  return results;
}

void addRecurrentRules(Rules &rules) {
  rules.add("LSTM", 7, [](Node &node) {
    return importRecurrent(node, node.flag("input_forget") ? CellKind::CoupledLSTM : CellKind::LSTM,
                           {0, 2, 3, 1});
  });
  rules.add("GRU", 7, [](Node &node) {
    return importRecurrent(
        node, node.flag("linear_before_reset") ? CellKind::GRU : CellKind::ResetFirstGRU,
        {1, 0, 2});
  });
  rules.add("RNN", 7, [](Node &node) { return importRecurrent(node, CellKind::Simple, {0}); });
}

} // namespace itc::frontend::onnx
