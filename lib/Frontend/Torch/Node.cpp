//===- Node.cpp - What a rule sees of a node ------------------------------===//

#include "Node.h"

namespace itc::frontend::torch {

bool Node::has(Name name) {
  readArguments.emplace(name);
  auto argument = call.inputs.find(name);
  return argument != call.inputs.end() && !argument->second.isNone();
}

const Argument &Node::get(Name name) {
  if (!has(name))
    fail("expected the argument '", name, "'");
  return call.inputs.find(name)->second;
}

Argument::List Node::itemsOf(Name name) {
  if (!has(name))
    return {};
  const auto *items = get(name).as<Argument::List>();
  return items ? *items : Argument::List{get(name)};
}

Variable Node::variable(Name name) { return scope.lookUp(get(name)); }

std::vector<Expr> Node::optionalTensors(Name name) {
  std::vector<Expr> values;
  for (const Argument &item : itemsOf(name))
    values.push_back(item.isNone() ? Expr() : scope.lookUp(item).read());
  return values;
}

std::vector<Expr> Node::tensors(Name name) {
  std::vector<Expr> values;
  for (const Argument &item : itemsOf(name))
    values.push_back(scope.lookUp(item).read());
  return values;
}

int64_t Node::integer(Name name, std::optional<int64_t> fallback) {
  return fallback && !has(name) ? *fallback : (*this)[name].asInteger();
}

double Node::number(Name name, std::optional<double> fallback) {
  if (fallback && !has(name))
    return *fallback;
  const auto *literal = get(name).as<double>();
  return literal ? *literal : (*this)[name].asNumber();
}

Dim Node::size(Name name, const std::optional<Dim> &fallback) {
  return fallback && !has(name) ? *fallback : (*this)[name].asSize();
}

bool Node::flag(Name name, bool fallback) { return has(name) ? number(name) != 0 : fallback; }

std::string Node::text(Name name, std::optional<std::string_view> fallback) {
  if (fallback && !has(name))
    return std::string(*fallback);
  if (const auto *text = get(name).as<std::string>())
    return *text;
  fail("expected the argument '", name, "' to be a string");
}

Shape Node::sizes(Name name) {
  Shape values;
  for (Expr item : tensors(name))
    values.push_back(item.asSize());
  return values;
}

Extents Node::integers(Name name) {
  Extents values;
  for (Expr item : tensors(name))
    values.push_back(item.asInteger());
  return values;
}

std::vector<double> Node::numbers(Name name) {
  std::vector<double> values;
  for (const Argument &item : itemsOf(name))
    values.push_back(item.as<double>() ? *item.as<double>() : scope.lookUp(item).read().asNumber());
  return values;
}

Extents Node::perAxis(Name name, int64_t rank, std::optional<int64_t> fallback) {
  Extents values = integers(name);
  if (values.empty() && fallback)
    values.push_back(*fallback);
  if (values.size() == 1)
    values.resize(rank, Extents::value_type{values.front()});
  if (std::ssize(values) != rank)
    fail("expected '", name, "' for ", rank, " axes, but found ", bracketed(values));
  return values;
}

static const std::string &nameOf(const Argument &argument) {
  if (const auto *reference = argument.as<Argument::Reference>())
    return reference->name;
  fail("expected a tensor");
}

const TensorRecord &Node::recordOf(Name name) { return scope.graph.recordOf(nameOf(get(name))); }

const TensorRecord &Node::resultRecord() const {
  if (call.outputs.empty())
    fail("expected a result");
  return scope.graph.recordOf(nameOf(call.outputs.front()));
}

std::vector<Variable> Node::invoke(Name name, const std::vector<Variable> &operands) {
  const auto *body = get(name).as<std::shared_ptr<const Graph>>();
  if (!body || (*body)->inputs.size() != operands.size())
    fail("expected the argument ", name, " to be a graph with ", operands.size(), " inputs");
  Scope inner(scope.builder, **body);
  for (auto [input, operand] : llvm::zip_equal(inner.graph.inputs, operands))
    if (const auto *reference = input.as<Argument::Reference>())
      inner.bind(reference->name, operand);
  inner.run();
  std::vector<Variable> results;
  results.reserve(inner.graph.outputs.size());
  for (const Argument &output : inner.graph.outputs)
    results.push_back(inner.lookUp(output));
  return results;
}

void Node::ignore(std::initializer_list<Name> names) {
  for (Name name : names)
    readArguments.emplace(name);
}

void Node::checkAllArgumentsRead() {
  // These choose the result's type, which is recorded, or where and how it is stored.
  ignore({"dtype", "device", "layout", "memory_format", "non_blocking", "pin_memory"});
  for (const auto &[name, argument] : call.inputs)
    if (!argument.isNone() && !readArguments.contains(name))
      fail("the argument '", name, "' is not supported");
}

} // namespace itc::frontend::torch
