//===- References.h - The float model's outputs on held-out samples -------===//

#pragma once

#include "itc/Compression/Judge.h"
#include "itc/Runtime/Executable.h"
#include "itc/Support/DataSet.h"

namespace itc {

/// Keeps as many outputs as fit a fixed amount of memory. If that is not all of them, it keeps
/// the float model too, to compute the rest again.
class References {
public:
  References(std::unique_ptr<Executable> model, DataSet data);

  /// Adds every sample of `candidate` to `judge`.
  void compare(const Executable &candidate, Judge &judge) const;

private:
  std::unique_ptr<Executable> model;
  DataSet data;
  std::vector<Recording> kept;
};

} // namespace itc
