//===- Variable.cpp - Tensors that share memory and change in place -------===//

#include "Variable.h"

#include "itc/Support/Error.h"

namespace itc::frontend::torch {

struct Variable::State {
  Expr value;
  std::string refusal;

  std::optional<Variable> base;
  View view;
  /// The value of `base` that `value` was derived from.
  mlir::Value source;
};

Variable::Variable(Expr value) : Variable(value, std::string()) {}

Variable::Variable(Expr value, std::string refusal) : state(std::make_shared<State>()) {
  state->value = value;
  state->refusal = std::move(refusal);
}

Variable::Variable(const Variable &base, View view) : state(std::make_shared<State>()) {
  state->base = base;
  state->view = std::move(view);
}

bool Variable::isView() const { return state->base.has_value(); }

Expr Variable::read() const {
  if (!state->base)
    return state->value;
  if (Expr base = state->base->read(); base.value() != state->source) {
    state->value = state->view.read(base);
    state->source = base.value();
  }
  return state->value;
}

void Variable::write(Expr value) const {
  if (!state->refusal.empty())
    fail(state->refusal);
  if (state->base) {
    if (!state->view.write)
      fail("writing through a view whose elements may overlap is not supported");
    state->base->write(state->view.write(state->base->read(), value));
    state->source = state->base->read().value();
  }
  state->value = value;
}

} // namespace itc::frontend::torch
