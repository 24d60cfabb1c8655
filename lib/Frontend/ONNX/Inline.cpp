//===- Inline.cpp - Expands a model's local functions ---------------------===//

#include "Inline.h"

#include "itc/Support/Error.h"
#include "itc/Support/Limits.h"

#include <map>

using ::onnx::AttributeProto;
using ::onnx::FunctionProto;
using ::onnx::GraphProto;
using ::onnx::NodeProto;

namespace itc::frontend::onnx {
namespace {

using Nodes = google::protobuf::RepeatedPtrField<NodeProto>;

/// Adapts a copy of a function's body to one call.
class Call {
public:
  /// `prefix` sets the body's own values apart from all others.
  Call(const NodeProto &call, const FunctionProto &function, std::string prefix);

  Nodes body() const;

private:
  void rename(std::string &value) const;
  void adapt(NodeProto &node) const;
  void adapt(GraphProto &graph) const;

  const NodeProto &call;
  const FunctionProto &function;
  std::string prefix;
  std::map<std::string, std::string> arguments;
  std::map<std::string, const AttributeProto *> attributes;
};

class Inliner {
public:
  explicit Inliner(const ::onnx::ModelProto &model) {
    for (const FunctionProto &function : model.functions())
      functions[{function.domain(), function.name(), function.overload()}] = &function;
  }

  void expand(Nodes &nodes);

private:
  std::map<std::array<std::string, 3>, const FunctionProto *> functions;
  std::vector<const FunctionProto *> active;
  int64_t calls = 0, visited = 0;
};

} // namespace

Call::Call(const NodeProto &call, const FunctionProto &function, std::string prefix)
    : call(call), function(function), prefix(std::move(prefix)) {
  if (call.input_size() > function.input_size() || call.output_size() > function.output_size())
    fail("the function ", function.name(), " has ", function.input_size(), " inputs and ",
         function.output_size(), " outputs, but is called with ", call.input_size(), " and ",
         call.output_size());
  for (int index = 0; index < function.input_size(); ++index)
    arguments[function.input(index)] = index < call.input_size() ? call.input(index) : "";
  for (const auto *given : {&function.attribute_proto(), &call.attribute()})
    for (const AttributeProto &attribute : *given)
      attributes[attribute.name()] = &attribute;
}

void Call::rename(std::string &value) const {
  if (auto argument = arguments.find(value); argument != arguments.end())
    value = argument->second;
  else if (!value.empty())
    value = prefix + value;
}

void Call::adapt(NodeProto &node) const {
  const std::string &name = node.name().empty() ? node.op_type() : node.name();
  node.set_name(cat(call.name().empty() ? function.name() : call.name(),
                    name.starts_with('/') ? "" : "/", name));
  for (auto *values : {node.mutable_input(), node.mutable_output()})
    for (std::string &value : *values)
      rename(value);

  auto declared = std::exchange(*node.mutable_attribute(), {});
  for (AttributeProto &attribute : declared) {
    if (attribute.ref_attr_name().empty()) {
      if (attribute.has_g())
        adapt(*attribute.mutable_g());
      *node.add_attribute() = std::move(attribute);
    } else if (auto given = attributes.find(attribute.ref_attr_name()); given != attributes.end()) {
      AttributeProto &bound = *node.add_attribute() = *given->second;
      bound.set_name(attribute.name());
    }
  }
}

void Call::adapt(GraphProto &graph) const {
  for (auto *values : {graph.mutable_input(), graph.mutable_output()})
    for (auto &value : *values)
      rename(*value.mutable_name());
  for (auto &initializer : *graph.mutable_initializer())
    rename(*initializer.mutable_name());
  for (NodeProto &node : *graph.mutable_node())
    adapt(node);
}

Nodes Call::body() const {
  Nodes nodes = function.node();
  for (NodeProto &node : nodes)
    adapt(node);
  for (int index = 0; index < call.output_size(); ++index) {
    if (call.output(index).empty())
      continue;
    NodeProto &result = *nodes.Add();
    result.set_op_type("Identity");
    result.add_input(function.output(index));
    rename(*result.mutable_input(0));
    result.add_output(call.output(index));
  }
  return nodes;
}

void Inliner::expand(Nodes &nodes) {
  constexpr size_t deepest = 100;
  for (NodeProto &node : std::exchange(nodes, {})) {
    if (++visited > limits::nodes)
      fail("expected at most ", limits::nodes, " nodes once functions are expanded");
    auto found = functions.find({node.domain(), node.op_type(), node.overload()});
    if (found == functions.end()) {
      for (AttributeProto &attribute : *node.mutable_attribute())
        if (attribute.has_g())
          expand(*attribute.mutable_g()->mutable_node());
      *nodes.Add() = std::move(node);
      continue;
    }
    if (llvm::is_contained(active, found->second))
      fail("the function ", node.op_type(), " calls itself");
    if (active.size() == deepest)
      fail("expected functions to call each other at most ", deepest, " deep");
    Nodes body = Call(node, *found->second, cat(node.op_type(), "#", ++calls, "/")).body();
    active.push_back(found->second);
    expand(body);
    active.pop_back();
    for (NodeProto &inner : body)
      *nodes.Add() = std::move(inner);
  }
}

void inlineFunctions(::onnx::ModelProto &model) {
  if (model.functions().empty())
    return;
  // A domain that only functions use takes their version. Others must agree with the model's.
  for (const FunctionProto &function : model.functions())
    for (const auto &opset : function.opset_import())
      if (llvm::none_of(model.opset_import(),
                        [&](const auto &known) { return known.domain() == opset.domain(); }))
        *model.add_opset_import() = opset;
  Inliner(model).expand(*model.mutable_graph()->mutable_node());
}

} // namespace itc::frontend::onnx
