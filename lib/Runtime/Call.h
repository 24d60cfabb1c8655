//===- Call.h - One run of an entry point's code --------------------------===//

#pragma once

#include "itc/Runtime/Abi.h"
#include "itc/Runtime/Executable.h"

#include <exception>

namespace itc {

/// The services that generated code asks for. Whoever makes the call provides its memory.
class Call : abi::Call {
public:
  Call(const Executable &executable, const EntryPoint &entryPoint, ThreadPool &pool);
  virtual ~Call() = default;
  Call(const Call &) = delete;
  Call &operator=(const Call &) = delete;

  /// `dimensions` are as `bindDimensions` gives them.
  void run(std::span<const int64_t> dimensions, std::span<const void *const> addresses);

protected:
  /// If either of these gives null, the code returns before it has done any work.
  virtual void *reserveArena(int64_t bytes) = 0;
  virtual void *placeOutput(int64_t index, const int64_t *extents) = 0;
  virtual void showTap(int64_t, float *, int64_t, const int64_t *) {}

  const EntryPoint &entryPoint;
  /// If set, each kernel is timed.
  const Context::KernelHandler *onKernel = nullptr;

private:
  template <auto Method, typename Result, typename... Arguments>
  static Result serve(abi::Call *call, Arguments... arguments) noexcept;

  void runTasks(abi::Task task, void *arguments, int64_t count, int64_t name, int64_t work,
                int64_t bytes);
  void raise(int64_t message, int64_t first, int64_t second);

  const Executable &executable;
  ThreadPool &pool;
  std::exception_ptr failure;
};

} // namespace itc
