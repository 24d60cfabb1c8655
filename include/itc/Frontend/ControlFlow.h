//===- ControlFlow.h - Branches, loops and recurrent layers ---------------===//

#pragma once

#include "itc/Frontend/Operations.h"

namespace itc::frontend {

using Exprs = std::vector<Expr>;

/// The results of `then` if the one element of `condition` is true, and else those of
/// `otherwise`. What a callback builds must not be used outside it. A constant condition
/// builds one branch only. An extent that differs between them is known only at run time.
Exprs branch(Expr condition, llvm::function_ref<Exprs()> then,
             llvm::function_ref<Exprs()> otherwise);

/// The operands of a `hir.while`.
struct Loop {
  /// The most steps. By default, the length of the sequences, if there are any.
  std::optional<Dim> limit = {};
  /// Whether the loop runs only while the one element of `carried[0]` is true.
  bool conditional = false;
  Exprs carried = {};
  Exprs sequences = {};
};

/// `body` takes the carried values and a row of each sequence. It gives the next carried
/// values, in the same shapes, and a row for each stack. The results are the last carried
/// values and the stacks, of `limit` rows.
Exprs loop(GraphBuilder &graph, Loop header, llvm::function_ref<Exprs(const Exprs &)> body);

/// One direction of a recurrent layer, with its gates in the order of `hir.recurrent`,
/// which is PyTorch's. With `G` gates and `H` states:
struct Recurrence {
  hir::CellKind kind;
  /// `[G * H, inputs]` and `[G * H, H]`.
  Expr inputWeight, stateWeight;
  /// `[G * H]`, or null.
  Expr inputBias = {}, stateBias = {};
  /// `[batch, H]`: the hidden state, and an LSTM's cell. One that is null or absent is zeros.
  Exprs states = {};
  /// `[batch]`, or null.
  Expr lengths = {};
  /// `[3 * H]`, or null.
  Expr peepholes = {};
  /// By default, the usual ones.
  std::vector<hir::Activation> activations = {};
  std::optional<float> clip = {};
  bool reverse = false;
  /// Ends the names of the two layers, after `.input` and `.state`.
  std::string suffix = reverse ? "_reverse" : "";
};

/// From `[steps, batch, inputs]`: the outputs `[steps, batch, H]`, and then the last states.
Exprs recur(Expr x, const Recurrence &layer);

} // namespace itc::frontend
