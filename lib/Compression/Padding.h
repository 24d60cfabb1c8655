//===- Padding.h - The positions that a model masks -----------------------===//

#pragma once

#include "itc/Runtime/Executable.h"
#include "itc/Support/Stream.h"

#include "mlir/IR/BuiltinOps.h"

namespace itc {

/// A position of a sequence is padding if the model's first masked self-attention hides it
/// from every query. The model's own code computes that, so the mask may be spelled in any way.
class Padding {
public:
  explicit Padding(mlir::ModuleOp module);

  /// For each position of each sequence, whether it counts. Empty if all do.
  std::vector<bool> findLive(const Sample &sample);

  /// Whether a tensor of `shape` consists of equal stretches, one for each position.
  bool covers(const Shape &shape) const;

private:
  /// The number of sequences, and their length.
  Shape positions;
  std::unique_ptr<Executable> executable;
  std::optional<Context> context;
};

} // namespace itc
