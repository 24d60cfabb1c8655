//===- AnalysisCache.h - Analyses that outlast a compilation --------------===//

#pragma once

#include "Statistics.h"
#include "itc/Compression/Judge.h"

namespace itc {

/// One file in a folder, named by a hash of all that the analyses depend on. No budget is among
/// that, and a compilation gives the same bytes with the file as without.
class AnalysisCache {
public:
  /// An empty `folder` makes a cache that holds nothing.
  AnalysisCache(const Path &folder, mlir::ModuleOp module, const Samples &samples,
                const Judge &judge, const Request &request);

  /// Sets what `measureSensitivity` would, and returns the statistics. A file that is missing
  /// or damaged gives nothing.
  std::optional<Statistics> load() const;
  void save(Statistics &statistics) const;

private:
  mlir::ModuleOp module;
  Path file;
};

} // namespace itc
