//===- Abi.h - What generated code and the runtime agree on ---------------===//
//
// A code image is freestanding and position-independent: it has no imports, no
// relocations and no writable data. Its first byte is a `Dispatcher`, and it
// reaches the outside only through the `Call` that it is handed.
//
// Released artifacts depend on this layout. Fields may only be appended, along
// with a new format version.
//
//===----------------------------------------------------------------------===//

#pragma once

#include <cstdint>

namespace itc::abi {

/// Calls the image's function with that number. An entry point takes a `Call *`
/// and ignores `second`. A packing function takes the plain constant and a zeroed
/// destination.
using Dispatcher = void (*)(int64_t function, const void *first, void *second);

using Task = void (*)(void *arguments, int64_t index, int64_t thread);

/// Every buffer that the runtime allocates for the code is aligned to this, and
/// is followed by as many readable bytes.
inline constexpr int64_t bufferAlignment = 64;

/// One call of an entry point. Every field is 8 bytes wide. Only the calling
/// thread uses the functions. After `fail`, or a null result, the entry point
/// returns at once.
struct Call {
  /// Runs `task` for each index below `count`, and waits for all. The rest is for
  /// profiles: the message that names the kernel, its multiplications and the bytes that it
  /// touches.
  void (*parallel)(Call *call, Task task, void *arguments, int64_t count, int64_t name,
                   int64_t work, int64_t bytes);
  /// Returns the call's scratch memory, or null. Called once.
  void *(*reserve)(Call *call, int64_t bytes);
  /// Returns where the output of that index and shape goes, or null. An empty
  /// output's address is not null.
  void *(*output)(Call *call, int64_t index, const int64_t *shape);
  /// Reports one of the program's messages, with values for its `{0}` and `{1}`.
  void (*fail)(Call *call, int64_t message, int64_t first, int64_t second);
  /// Shows a float32 tensor to the compiler, which may change it.
  void (*tap)(Call *call, int64_t tap, float *data, int64_t rank, const int64_t *shape);
  /// A task's `thread` is below this.
  int64_t threads;
  /// The values of the free dimensions, in the order of `freeDimensions`.
  const int64_t *sizes;
  const void *const *inputs;
  /// One address for each of the image's residents.
  const void *const *residents;
};

} // namespace itc::abi
