//===- Node.cpp - What a rule sees of an ONNX node ------------------------===//

#include "Node.h"

#include "TensorReader.h"

using ::onnx::AttributeProto;

namespace itc::frontend::onnx {

Expr Node::operator[](size_t index) const {
  if (Expr input = optional(index))
    return input;
  fail("expected input ", index, " to be present");
}

std::vector<Expr> Node::inputs() const {
  std::vector<Expr> all;
  for (size_t index = 0; index < std::max<size_t>(operands.size(), 1); ++index)
    all.push_back((*this)[index]);
  return all;
}

int64_t Node::outputCount() const { return proto.output_size(); }

bool Node::has(std::string_view name) const {
  return llvm::any_of(proto.attribute(),
                      [&](const AttributeProto &attribute) { return attribute.name() == name; });
}

AttributeProto *Node::lookUp(std::string_view name, int type) {
  readAttributes.emplace(name);
  for (AttributeProto &attribute : *proto.mutable_attribute()) {
    if (attribute.name() != name)
      continue;
    if (attribute.type() != type)
      fail("expected the attribute '", name, "' to be ",
           AttributeProto::AttributeType_Name(AttributeProto::AttributeType(type)), ", but found ",
           AttributeProto::AttributeType_Name(attribute.type()));
    return &attribute;
  }
  return nullptr;
}

template <>
std::optional<int64_t> Node::find(std::string_view name) {
  if (AttributeProto *attribute = lookUp(name, AttributeProto::INT))
    return attribute->i();
  return std::nullopt;
}

template <>
std::optional<float> Node::find(std::string_view name) {
  if (AttributeProto *attribute = lookUp(name, AttributeProto::FLOAT))
    return attribute->f();
  return std::nullopt;
}

template <>
std::optional<std::string> Node::find(std::string_view name) {
  if (AttributeProto *attribute = lookUp(name, AttributeProto::STRING))
    return attribute->s();
  return std::nullopt;
}

template <>
std::optional<Tensor> Node::find(std::string_view name) {
  if (AttributeProto *attribute = lookUp(name, AttributeProto::TENSOR))
    return reader.read(*attribute->mutable_t());
  return std::nullopt;
}

template <>
std::optional<Extents> Node::find(std::string_view name) {
  if (AttributeProto *attribute = lookUp(name, AttributeProto::INTS))
    return Extents(attribute->ints().begin(), attribute->ints().end());
  return std::nullopt;
}

template <>
std::optional<std::vector<float>> Node::find(std::string_view name) {
  if (AttributeProto *attribute = lookUp(name, AttributeProto::FLOATS))
    return std::vector(attribute->floats().begin(), attribute->floats().end());
  return std::nullopt;
}

template <>
std::optional<std::vector<std::string>> Node::find(std::string_view name) {
  if (AttributeProto *attribute = lookUp(name, AttributeProto::STRINGS))
    return std::vector(attribute->strings().begin(), attribute->strings().end());
  return std::nullopt;
}

int64_t Node::integer(std::string_view name, int64_t fallback) {
  return find<int64_t>(name).value_or(fallback);
}

bool Node::flag(std::string_view name, bool fallback) {
  return integer(name, fallback ? 1 : 0) != 0;
}

float Node::number(std::string_view name, float fallback) {
  return find<float>(name).value_or(fallback);
}

std::string Node::text(std::string_view name, std::string_view fallback) {
  return find<std::string>(name).value_or(std::string(fallback));
}

std::optional<Extents> Node::integers(std::string_view name, size_t input) {
  if (Expr list = optional(input))
    return inContext(std::string(name), [&] { return list.asIntegers(); });
  return find<Extents>(name);
}

std::optional<Shape> Node::sizes(std::string_view name, size_t input) {
  if (Expr list = optional(input))
    return inContext(std::string(name), [&] { return list.asSizes(); });
  if (std::optional<Extents> values = find<Extents>(name))
    return toShape(*values);
  return std::nullopt;
}

std::vector<Expr> Node::call(std::string_view name, const std::vector<Expr> &arguments) {
  AttributeProto *attribute = lookUp(name, AttributeProto::GRAPH);
  if (!attribute)
    fail("expected the attribute '", name, "'");
  // Reading a tensor takes its bytes.
  ::onnx::GraphProto body = attribute->g();
  return inContext(std::string(name), [&] { return caller(body, arguments); });
}

void Node::ignore(std::initializer_list<std::string_view> names) {
  for (std::string_view name : names)
    readAttributes.emplace(name);
}

void Node::checkAllAttributesRead() const {
  for (const AttributeProto &attribute : proto.attribute())
    if (!readAttributes.contains(attribute.name()))
      fail("the attribute '", attribute.name(), "' is not supported");
}

} // namespace itc::frontend::onnx
