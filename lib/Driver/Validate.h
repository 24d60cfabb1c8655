//===- Validate.h - Comparing a model with another, or an artifact --------===//

#pragma once

#include "ReportFolder.h"
#include "itc/Driver/Driver.h"

namespace itc {

/// `validateModel` for one entry point. With a `folder`, every tensor is compared too.
Json validateEntry(const Path &model, const Path &other, const Validation &validation,
                   Request request, const Specialization &specialization,
                   const ReportFolder *folder);

} // namespace itc
