//===- Signature.h - What a model takes and gives -------------------------===//

#pragma once

#include "itc/Support/Dim.h"

namespace itc {

/// A named input or output. An input's extents are constants or lone symbols.
struct TensorSpec {
  std::string name;
  ElementType type = ElementType::F32;
  Shape shape;
};

using NamedTensors = std::vector<std::pair<std::string, Tensor>>;

/// Splits `NAME=VALUE` at its last `=`. The name is empty if there is none.
std::pair<std::string, std::string> splitAssignment(const std::string &text);

/// Throws if none of `specs`, which `role` describes, has that name.
size_t positionOf(std::span<const TensorSpec> specs, const std::string &name, const char *role);

/// The names of the inputs' free dimensions, in order of first appearance.
std::vector<std::string> freeDimensions(std::span<const TensorSpec> inputs);

/// Puts `arrays` in the order of `inputs` and converts them to the declared
/// types. Throws for a missing or unknown name.
std::vector<Tensor> matchInputs(std::span<const TensorSpec> inputs, const NamedTensors &arrays);

/// Checks `arrays` against `inputs`, and returns the value of each free
/// dimension in the order of `freeDimensions`.
Extents bindDimensions(std::span<const TensorSpec> inputs, std::span<const Tensor> arrays);

} // namespace itc
