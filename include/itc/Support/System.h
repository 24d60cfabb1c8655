//===- System.h - Every call to the operating system and the processor ----===//

#pragma once

#include "itc/Support/Tensor.h"

#include <filesystem>
#include <string_view>

namespace itc {

using Path = std::filesystem::path;

namespace sys {

/// Pages that are unmapped when the last copy goes.
struct Mapping {
  std::shared_ptr<std::byte> data;
  size_t size = 0;

  ByteSpan bytes() const { return {data.get(), size}; }
};

/// Zeroed memory, in huge pages where it is large enough to gain from them.
Mapping allocate(size_t size);
Mapping mapFile(const Path &path);
/// A copy of `code` that can be executed but not written.
Mapping mapCode(ByteSpan code);

/// Creates or replaces a file and flushes it to the disk.
void writeFile(const Path &path, ByteSpan bytes);

/// The number of processors that this process may run on, and has the quota to keep busy.
int availableCores();
/// The quota of this process's control groups, rounded up, as the files under `root` give it.
int coresInQuota(const Path &root);
/// A number that changes in the child of every `fork`.
uint64_t forkGeneration();
/// Whether the processor has a feature, by LLVM's name for it.
bool hasCpuFeature(std::string_view feature);
/// Tells the processor that the thread is waiting in a loop.
void relax();
bool standardErrorIsTerminal();

/// Rounds to nearest and treats subnormal numbers as zero, on this thread, until
/// the end of the scope.
class FlushSubnormals {
public:
  FlushSubnormals();
  ~FlushSubnormals();
  FlushSubnormals(const FlushSubnormals &) = delete;
  FlushSubnormals &operator=(const FlushSubnormals &) = delete;

private:
  unsigned saved;
};

} // namespace sys
} // namespace itc
