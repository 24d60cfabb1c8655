//===- Signature.cpp - What a model takes and gives -----------------------===//

#include "itc/Support/Signature.h"

#include "itc/Support/Error.h"

using namespace itc;

std::pair<std::string, std::string> itc::splitAssignment(const std::string &text) {
  size_t equals = text.rfind('=');
  if (equals == std::string::npos)
    return {"", text};
  return {text.substr(0, equals), text.substr(equals + 1)};
}

size_t itc::positionOf(std::span<const TensorSpec> specs, const std::string &name,
                       const char *role) {
  std::vector<std::string> names;
  std::ranges::transform(specs, std::back_inserter(names), &TensorSpec::name);
  auto found = std::ranges::find(names, name);
  if (found == names.end())
    fail("expected one of the ", role, " ", bracketed(names), ", but found '", name, "'");
  return found - names.begin();
}

std::vector<std::string> itc::freeDimensions(std::span<const TensorSpec> inputs) {
  std::vector<std::string> names;
  for (const TensorSpec &input : inputs)
    for (const Dim &dim : input.shape)
      if (auto name = dim.name(); name && !std::ranges::count(names, *name))
        names.push_back(*name);
  return names;
}

[[noreturn]] static void failForNames(std::span<const TensorSpec> inputs,
                                      const NamedTensors &arrays) {
  std::vector<std::string> expected, found;
  std::ranges::transform(inputs, std::back_inserter(expected), &TensorSpec::name);
  std::ranges::transform(arrays, std::back_inserter(found), &NamedTensors::value_type::first);
  fail("expected the inputs ", bracketed(expected), ", but found ", bracketed(found));
}

std::vector<Tensor> itc::matchInputs(std::span<const TensorSpec> inputs,
                                     const NamedTensors &arrays) {
  if (arrays.size() != inputs.size())
    failForNames(inputs, arrays);
  std::vector<Tensor> ordered;
  for (const TensorSpec &input : inputs) {
    auto entry = std::ranges::find(arrays, input.name, &NamedTensors::value_type::first);
    if (entry == arrays.end())
      failForNames(inputs, arrays);
    ordered.push_back(inContext("input '" + input.name + "'",
                                [&] { return entry->second.castLosslessly(input.type); }));
  }
  return ordered;
}

Extents itc::bindDimensions(std::span<const TensorSpec> inputs, std::span<const Tensor> arrays) {
  if (arrays.size() != inputs.size())
    fail("expected ", inputs.size(), " inputs, but found ", arrays.size());
  Extents sizes;
  std::vector<std::pair<const Dim *, const TensorSpec *>> sources;
  for (size_t index = 0; index < inputs.size(); ++index) {
    const TensorSpec &input = inputs[index];
    const Tensor &array = arrays[index];
    auto mismatch = [&](const auto &...detail) {
      fail("input '", input.name, "': expected ", input.type, bracketed(input.shape),
           ", but found ", array.type(), bracketed(array.shape()), detail...);
    };
    if (array.type() != input.type || array.shape().size() != input.shape.size())
      mismatch();
    for (size_t axis = 0; axis < input.shape.size(); ++axis) {
      const Dim &dim = input.shape[axis];
      int64_t extent = array.shape()[axis];
      if (dim.constant()) {
        if (dim.constant() != extent)
          mismatch();
        continue;
      }
      auto source =
          std::ranges::find_if(sources, [&](const auto &bound) { return *bound.first == dim; });
      if (source == sources.end()) {
        sources.emplace_back(&dim, &input);
        sizes.push_back(extent);
      } else if (int64_t bound = sizes[source - sources.begin()]; bound != extent) {
        mismatch(", while ", dim, " is ", bound, " in '", source->second->name, "'");
      }
    }
  }
  return sizes;
}
