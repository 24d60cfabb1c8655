//===- Stream.h - Calls that pass state from one to the next --------------===//

#pragma once

#include "itc/Support/Signature.h"

#include <functional>

namespace itc {

/// One array for each input, in the model's order.
using Sample = std::vector<Tensor>;
/// Calls a model, and returns its outputs.
using Runner = std::function<std::vector<Tensor>(const Sample &)>;
/// A model's outputs at each step of a stream.
using Recording = std::vector<std::vector<Tensor>>;

/// Where each input of a model comes from: the data, or an output of the call before.
class Wiring {
public:
  /// Each of `state` is `OUTPUT=INPUT`.
  explicit Wiring(std::vector<TensorSpec> inputs, std::span<const TensorSpec> outputs = {},
                  std::span<const std::string> state = {});

  bool hasState() const { return given.size() < inputs.size(); }
  bool isState(size_t output) const;
  /// The inputs that data files hold.
  const std::vector<TensorSpec> &givenInputs() const { return given; }

  /// Runs the steps in turn. They hold the given inputs, and the state starts at zero.
  void play(std::span<const Sample> steps, const Runner &run) const;

private:
  Tensor initialState(const TensorSpec &input, const Sample &step) const;

  std::vector<TensorSpec> inputs, given;
  /// For each input, the output that feeds it.
  std::vector<std::optional<size_t>> sources;
};

/// What counts as one sample of the error: a single call or, with state, a whole file.
struct Stream {
  void play(const Runner &run) const { wiring->play(steps, run); }
  Recording record(const Runner &run) const;

  std::vector<Sample> steps;
  std::shared_ptr<const Wiring> wiring;
};

} // namespace itc
