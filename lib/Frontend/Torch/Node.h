//===- Node.h - What a rule sees of a node --------------------------------===//

#pragma once

#include "Scope.h"
#include "itc/Frontend/Operations.h"
#include "itc/Support/Error.h"

namespace itc::frontend::torch {

/// The arguments of a node, by the names in its operator's schema. An archive leaves
/// out those that the caller did, so rules give the defaults. The node remembers which
/// arguments were read, so that none can change its meaning unnoticed.
class Node {
public:
  using Name = std::string_view;

  Node(const Call &call, const Scope &scope) : call(call), scope(scope) {}

  GraphBuilder &graph() const { return scope.builder; }

  /// Whether an argument is given, and is not `None`.
  bool has(Name name);
  /// A tensor, or a number as a scalar.
  Expr operator[](Name name) { return variable(name).read(); }
  Expr self() { return (*this)["self"]; }
  /// An argument, or null.
  Expr optional(Name name) { return has(name) ? (*this)[name] : Expr(); }
  /// An argument in the type of the result, to which PyTorch promotes operands.
  Expr promoted(Name name) { return convert((*this)[name], resultType()); }
  /// A list, with null for `None`.
  std::vector<Expr> optionalTensors(Name name);
  std::vector<Expr> tensors(Name name);
  Variable variable(Name name);

  /// Without a `fallback`, the argument must be given.
  int64_t integer(Name name, std::optional<int64_t> fallback = {});
  double number(Name name, std::optional<double> fallback = {});
  Dim size(Name name, const std::optional<Dim> &fallback = {});
  bool flag(Name name, bool fallback = false);
  std::string text(Name name, std::optional<std::string_view> fallback = {});
  /// A list, or one number as a list. Empty if it is not given.
  Shape sizes(Name name);
  Extents integers(Name name);
  std::vector<double> numbers(Name name);
  /// An integer for each of `rank` axes. One stands for all, and none for `fallback`.
  Extents perAxis(Name name, int64_t rank, std::optional<int64_t> fallback = {});

  /// What the exporter recorded of a tensor argument, and of the first result.
  const TensorRecord &recordOf(Name name);
  const TensorRecord &resultRecord() const;
  ElementType resultType() const { return computeType(resultRecord().type()); }
  int64_t resultCount() const { return std::ssize(call.outputs); }
  int64_t argumentCount() const { return std::ssize(call.inputs); }

  /// Translates the graph in the argument `name`, in place.
  std::vector<Variable> invoke(Name name, const std::vector<Variable> &operands);

  /// Accepts arguments that have no bearing on the result.
  void ignore(std::initializer_list<Name> names);
  /// Throws if an argument was neither read nor ignored.
  void checkAllArgumentsRead();

private:
  const Argument &get(Name name);
  Argument::List itemsOf(Name name);

  const Call &call;
  const Scope &scope;
  std::set<std::string, std::less<>> readArguments;
};

} // namespace itc::frontend::torch
