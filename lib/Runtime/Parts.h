//===- Parts.h - Running a batch in parts ---------------------------------===//

#pragma once

#include "itc/Runtime/Executable.h"

namespace itc {

/// How many parts to cut these inputs into. 1 means that threads share each kernel instead.
int64_t countParts(const EntryPoint &entryPoint, std::span<const Tensor> inputs, int threads);

/// A call whose outputs have their places.
struct Batch {
  const Executable &executable;
  const EntryPoint &entryPoint;
  std::span<const int64_t> dimensions;
  std::span<const Tensor> inputs, outputs;
};

/// Runs each part from end to end on one thread. Its tensors then stay in that core's cache, and
/// no thread waits for another between kernels.
void runInParts(const Batch &batch, int64_t parts, ThreadPool &pool, Arena &arena,
                const Context::KernelHandler &onKernel);

} // namespace itc
