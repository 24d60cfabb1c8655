//===- Specialization.h - Fixes a model's shapes and inputs ---------------===//

#pragma once

#include "itc/Support/Signature.h"

namespace itc {

/// The flags `--shape`, `--fix` and `--entry`, as they were typed.
struct Specialization {
  /// Gives `inputs` the extents of `shapes`, wherever their free dimensions appear.
  /// Returns for each input the value that replaces it, if any.
  std::vector<std::optional<Tensor>> apply(std::vector<TensorSpec> &inputs) const;

  /// Each is `INPUT=1x576`. An extent of `?` stays as it is.
  std::vector<std::string> shapes;
  /// Each is `INPUT=VALUE`: one number for all elements, or all of them between commas.
  std::vector<std::string> values;
  /// Which program of a .pt2 to take. Empty means its only one, or else `model`.
  std::string entry = {};
};

} // namespace itc
