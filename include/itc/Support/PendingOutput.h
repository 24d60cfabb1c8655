//===- PendingOutput.h - Outputs that appear whole or not at all ----------===//

#pragma once

#include "itc/Support/System.h"

namespace itc {

/// A hidden place beside `destination` to build a file or a folder in. Unless it
/// is committed, it is removed and the destination stays as it was.
class PendingOutput {
public:
  /// Throws at once if the destination's folder does not exist.
  explicit PendingOutput(const Path &destination);
  ~PendingOutput();
  PendingOutput(const PendingOutput &) = delete;
  PendingOutput &operator=(const PendingOutput &) = delete;

  const Path &path() const { return draft; }
  /// Moves the draft into place. A folder's files join those already there.
  void commit();

private:
  Path destination;
  Path draft;
};

void writeAtomically(const Path &path, ByteSpan bytes);

/// Throws if `output` is one of a command's `inputs`, under any name.
void refuseToReplace(const Path &output, const std::vector<Path> &inputs);

} // namespace itc
