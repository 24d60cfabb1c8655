//===- Pruning.h - What pruning a vocabulary costs on real data -----------===//

#pragma once

#include "Json.h"
#include "Loading.h"
#include "itc/Compression/Request.h"

namespace itc {

/// The tokens of the calibration data that are not kept, and the error of the float model
/// `pruned` against the whole one in `file`.
Json measurePruning(const Path &file, const ImportedModel &pruned, const Request &request,
                    Specialization specialization);

} // namespace itc
