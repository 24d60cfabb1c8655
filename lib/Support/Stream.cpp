//===- Stream.cpp - Calls that pass state from one to the next ------------===//

#include "itc/Support/Stream.h"

#include "itc/Support/Error.h"

#include <utility>

using namespace itc;

Wiring::Wiring(std::vector<TensorSpec> allInputs, std::span<const TensorSpec> outputs,
               std::span<const std::string> state)
    : inputs(std::move(allInputs)), sources(inputs.size()) {
  for (const std::string &link : state)
    inContext("--state " + link, [&] {
      auto [from, to] = splitAssignment(link);
      size_t output = positionOf(outputs, from, "outputs");
      size_t input = positionOf(inputs, to, "inputs");
      const TensorSpec &source = outputs[output], &target = inputs[input];
      auto mayAgree = [](const Dim &lhs, const Dim &rhs) {
        return !lhs.constant() || !rhs.constant() || lhs == rhs;
      };
      if (source.type != target.type || !std::ranges::equal(source.shape, target.shape, mayAgree))
        fail("the output is ", source.type, bracketed(source.shape), ", but the input is ",
             target.type, bracketed(target.shape));
      if (std::exchange(sources[input], output))
        fail("another output feeds that input already");
    });
  for (size_t input = 0; input < inputs.size(); ++input)
    if (!sources[input])
      given.push_back(inputs[input]);
}

bool Wiring::isState(size_t output) const { return std::ranges::contains(sources, output); }

Tensor Wiring::initialState(const TensorSpec &input, const Sample &step) const {
  std::vector<std::string> names = freeDimensions(given);
  Extents sizes = bindDimensions(given, step), shape;
  for (const Dim &dim : input.shape) {
    // A free extent that no other input shares is a batch of one.
    auto name = std::ranges::find(names, dim.name());
    shape.push_back(name == names.end() ? dim.estimate(/*size=*/1) : sizes[name - names.begin()]);
  }
  return {input.type, shape};
}

void Wiring::play(std::span<const Sample> steps, const Runner &run) const {
  std::vector<Tensor> outputs;
  for (const Sample &step : steps) {
    Sample sample;
    auto next = step.begin();
    for (size_t input = 0; input < inputs.size(); ++input) {
      if (const std::optional<size_t> &source = sources[input])
        sample.push_back(outputs.empty() ? initialState(inputs[input], step) : outputs[*source]);
      else
        sample.push_back(*next++);
    }
    outputs = run(sample);
  }
}

Recording Stream::record(const Runner &run) const {
  Recording recording;
  play([&](const Sample &sample) { return recording.emplace_back(run(sample)); });
  return recording;
}
