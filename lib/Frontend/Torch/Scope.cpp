//===- Scope.cpp - Walks one graph and applies the rules ------------------===//

#include "Scope.h"

#include "Rules.h"

namespace itc::frontend::torch {

static std::string operatorOf(const Call &call) {
  return call.overload.empty() ? call.op : cat(call.op, ".", call.overload);
}

/// The operator that `op` is the in-place form of: `add` for `add_`, and `__or__` for `__ior__`.
static std::optional<std::string> functionalFormOf(llvm::StringRef op) {
  if (op.consume_front("aten.__i"))
    return cat("aten.__", op.str());
  if (op.starts_with("aten.") && !op.ends_with("__") && op.consume_back("_"))
    return op.str();
  return std::nullopt;
}

static const Rule *findRule(const Call &call) {
  return Rules::all().find(functionalFormOf(call.op).value_or(call.op), call.overload);
}

void collectUnsupported(const Graph &graph, std::map<std::string, std::string> &found) {
  for (const Call &call : graph.calls) {
    if (!findRule(call))
      found.emplace(operatorOf(call), call.name);
    for (const Argument &input : llvm::make_second_range(call.inputs))
      if (const auto *body = input.as<std::shared_ptr<const Graph>>())
        collectUnsupported(**body, found);
  }
}

void checkOperators(const Graph &graph) {
  std::map<std::string, std::string> found;
  collectUnsupported(graph, found);
  if (!found.empty())
    fail("unsupported operators: ", commaSeparated(llvm::map_range(found, [](const auto &entry) {
           return cat(entry.first, " (node '", entry.second, "')");
         })));
}

void Scope::bind(const std::string &name, const Variable &variable) {
  variables.insert_or_assign(name, variable);
}

void Scope::bindWeight(const std::string &name, const Variable &variable, const std::string &path) {
  bind(name, variable);
  weightPaths[name] = path;
}

Variable Scope::lookUp(const Argument &argument) const {
  if (const auto *flag = argument.as<bool>())
    return builder.scalar(*flag ? 1 : 0, ElementType::Bool);
  if (const auto *integer = argument.as<int64_t>())
    return builder.size(*integer);
  if (const auto *number = argument.as<double>())
    return builder.scalar(*number);
  const auto *reference = argument.as<Argument::Reference>();
  if (const auto *opaque = argument.as<Argument::Opaque>())
    fail("values of the kind ", opaque->kind, " are not supported");
  if (!reference)
    fail("expected a tensor or a number");
  const std::string &name = reference->name;
  if (auto variable = variables.find(name); variable != variables.end())
    return variable->second;
  if (omitted.contains(name))
    fail("'", name, "' is ", omitted.at(name), ", which is not supported");
  fail("expected '", name, "' to be an input, a weight or the result of an earlier node");
}

/// Gives a result the recorded type. Its shape must be the recorded one, or else the
/// rule has not done what PyTorch does.
Variable Scope::asRecorded(const Variable &result, const std::string &name) const {
  Expr value = result.read();
  if (!graph.tensors.contains(name))
    return result;
  const TensorRecord &record = graph.recordOf(name);
  auto mayMatch = [](const Dim &extent, const RecordedSize &size) {
    return !extent.constant() || !size.expression.empty() || extent == size.example;
  };
  if (!std::ranges::equal(value.shape(), record.sizes, mayMatch))
    fail("expected the shape ",
         bracketed(llvm::map_range(record.sizes, [](const auto &size) { return size.example; })),
         " that PyTorch recorded, but computed ", bracketed(value.shape()));
  Variable typed =
      value.type() == computeType(record.type()) ? result : convert(value, record.type());

  // PyTorch takes the extent of `x[:1]` to be 1, and may go on to broadcast it.
  Shape shape = value.shape();
  for (auto [extent, size] : llvm::zip_equal(shape, record.sizes))
    if (size.expression.empty() && size.example == 1)
      extent = 1;
  if (shape == value.shape()) {
    builder.nameResult(typed.read(), name);
    return typed;
  }
  Variable conformed(typed,
                     {[shape](Expr base) { return conform(base, shape); },
                      [](Expr base, Expr elements) { return conform(elements, base.shape()); }});
  // Any refusal belongs to this node.
  builder.nameResult(conformed.read(), name);
  return conformed;
}

void Scope::translate(const Call &call) {
  builder.enterNode(call.module.empty() ? call.name : call.module);
  for (const Argument &input : llvm::make_second_range(call.inputs))
    if (const auto *weight = input.as<Argument::Reference>();
        weight && weightPaths.contains(weight->name))
      builder.nameOperand(lookUp(input).read(), weightPaths.at(weight->name));
  Node node(call, *this);
  std::vector<Variable> results = (*findRule(call))(node).values;
  // The in-place form of a view, such as `squeeze_`, changes no elements.
  if (functionalFormOf(call.op) && results.size() == 1 && !results[0].isView()) {
    Variable target = node.variable("self");
    Expr before = target.read();
    target.write(conform(convert(results[0].read(), before.type()), before.shape()));
    results[0] = target;
  }
  node.checkAllArgumentsRead();

  for (auto [index, output] : llvm::enumerate(call.outputs)) {
    const auto *reference = output.as<Argument::Reference>();
    if (reference && index < results.size())
      bind(reference->name, asRecorded(results[index], reference->name));
    else if (reference)
      omitted[reference->name] = cat("result ", index, " of ", call.op);
  }
}

void Scope::run() {
  for (const Call &call : graph.calls)
    inContext(cat("node '", call.name, "' (", operatorOf(call), ")"), [&] { translate(call); });
}

} // namespace itc::frontend::torch
