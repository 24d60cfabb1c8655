//===- CompileReport.h - What `itc compile --report` writes ---------------===//

#pragma once

#include "ReportFolder.h"
#include "itc/Compression/Compress.h"
#include "itc/Frontend/Specialization.h"
#include "itc/Runtime/Artifact.h"

namespace itc {

struct Compilation {
  const Path &model;
  const Specialization &specialization;
  const Request &request;
};

/// Times the artifact beside its model, and writes that, `report` and `curve` as data and as a
/// page.
void explainArtifact(const ReportFolder &folder, const Compilation &compilation,
                     const Artifact &artifact, Json report, const Curve &curve);

} // namespace itc
