//===- Node.h - What a rule sees of an ONNX node --------------------------===//

#pragma once

#include "itc/Frontend/Operations.h"
#include "itc/Support/Error.h"

namespace onnx {
class AttributeProto;
class GraphProto;
class NodeProto;
} // namespace onnx

namespace itc::frontend::onnx {

class TensorReader;

/// The inputs and the attributes of a node. It remembers which attributes were
/// read, so that none can change the node's meaning unnoticed.
class Node {
public:
  /// Builds a subgraph on some inputs, and gives its outputs.
  using Caller = std::function<std::vector<Expr>(::onnx::GraphProto &, const std::vector<Expr> &)>;

  Node(::onnx::NodeProto &proto, std::vector<Expr> inputs, GraphBuilder &graph,
       TensorReader &reader, Caller caller)
      : proto(proto), operands(std::move(inputs)), builder(graph), reader(reader),
        caller(std::move(caller)) {}

  GraphBuilder &graph() const { return builder; }

  /// An input that must be present.
  Expr operator[](size_t index) const;
  /// An input, or null.
  Expr optional(size_t index) const { return index < operands.size() ? operands[index] : Expr(); }
  /// All inputs, of which there must be one at least, and none absent.
  std::vector<Expr> inputs() const;
  size_t inputCount() const { return operands.size(); }
  int64_t outputCount() const;

  /// An attribute: an `int64_t`, `float`, `std::string`, `Tensor`, `Extents` or
  /// `std::vector<float>`. A tensor can be read only once.
  template <typename T>
  std::optional<T> find(std::string_view name);

  bool has(std::string_view name) const;

  /// An attribute that must be present.
  template <typename T>
  T get(std::string_view name) {
    if (std::optional<T> value = find<T>(name))
      return *value;
    fail("expected the attribute '", name, "'");
  }

  /// Attributes that have a default.
  int64_t integer(std::string_view name, int64_t fallback);
  bool flag(std::string_view name, bool fallback = false);
  float number(std::string_view name, float fallback);
  std::string text(std::string_view name, std::string_view fallback);

  /// The meaning of a string attribute. The first option is the default.
  template <typename T>
  T choice(std::string_view name, std::initializer_list<std::pair<std::string_view, T>> options) {
    std::string found = text(name, options.begin()->first);
    for (const auto &[spelling, meaning] : options)
      if (spelling == found)
        return meaning;
    fail("expected '", name, "' to be one of ", bracketed(llvm::make_first_range(options)),
         ", but found '", found, "'");
  }

  /// A list that early opsets give as an attribute, and later ones as an input.
  std::optional<Extents> integers(std::string_view name, size_t input);
  std::optional<Shape> sizes(std::string_view name, size_t input);

  /// Builds the subgraph that an attribute holds, which may be done many times.
  std::vector<Expr> call(std::string_view name, const std::vector<Expr> &arguments);

  /// Accepts attributes that have no bearing on the result.
  void ignore(std::initializer_list<std::string_view> names);
  /// Throws if an attribute was neither read nor ignored.
  void checkAllAttributesRead() const;

private:
  ::onnx::AttributeProto *lookUp(std::string_view name, int type);

  ::onnx::NodeProto &proto;
  std::vector<Expr> operands;
  GraphBuilder &builder;
  TensorReader &reader;
  Caller caller;
  std::set<std::string, std::less<>> readAttributes;
};

template <>
std::optional<int64_t> Node::find(std::string_view name);
template <>
std::optional<float> Node::find(std::string_view name);
template <>
std::optional<std::string> Node::find(std::string_view name);
template <>
std::optional<Tensor> Node::find(std::string_view name);
template <>
std::optional<Extents> Node::find(std::string_view name);
template <>
std::optional<std::vector<float>> Node::find(std::string_view name);
template <>
std::optional<std::vector<std::string>> Node::find(std::string_view name);

} // namespace itc::frontend::onnx
