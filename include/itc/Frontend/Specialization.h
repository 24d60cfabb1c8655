//===- Specialization.h - Fixes a model's shapes and inputs ---------------===//

#pragma once

#include "itc/Support/Signature.h"

namespace itc {

/// The flags that change a model as it is imported, as they were typed.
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
  /// A file of the token ids to keep, and the id that stands for the others.
  std::string keepTokens = {};
  int64_t unknownToken = -1;
  /// `mean`, `first` or `last`, to pool the sequence that the model gives.
  std::string pool = {};
  bool normalize = false;
};

} // namespace itc
