//===- Variable.h - Tensors that share memory and change in place ---------===//
//
// hir has values only. A variable holds a tensor's current value, and a view is
// a pair of functions: one derives it from its base, and the other puts it back.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "itc/Frontend/GraphBuilder.h"

#include <functional>

namespace itc::frontend::torch {

struct View {
  std::function<Expr(Expr base)> read;
  /// The base with the view's elements replaced. Empty if they may overlap.
  std::function<Expr(Expr base, Expr elements)> write;
};

/// A handle: copies name the same tensor.
class Variable {
public:
  /// A tensor with memory of its own.
  Variable(Expr value);
  /// A tensor that must not change. A write throws `refusal`.
  Variable(Expr value, std::string refusal);
  Variable(const Variable &base, View view);

  bool isView() const;
  /// The value after all writes so far, through whichever view.
  Expr read() const;
  /// `value` has the variable's shape and type.
  void write(Expr value) const;

private:
  struct State;
  std::shared_ptr<State> state;
};

} // namespace itc::frontend::torch
