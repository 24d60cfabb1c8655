//===- Executable.h - A loaded model and its calls ------------------------===//

#pragma once

#include "itc/Runtime/Program.h"
#include "itc/Runtime/ResidentMemory.h"
#include "itc/Support/ThreadPool.h"

namespace itc {

/// A program whose best image for this processor is mapped, and whose constants
/// are laid out. Any number of threads may share one, each with a `Context`.
class Executable {
public:
  /// Gives the plain value of a constant. It is called from several threads.
  /// A large result may be kept, so its memory must live as long as it does.
  using ConstantSource = std::function<Tensor(int64_t index)>;

  /// `ITC_ISA` in the environment names the best target that may be picked.
  /// `threads` is as for `ThreadPool`.
  Executable(Program program, const ConstantSource &constants, int threads);

  const Program &program() const { return compiled; }
  const Image &image() const { return compiled.images[chosenImage]; }

  /// The memory that the code and the constants take.
  int64_t residentBytes() const;

  /// Gives a constant another value of the same type and shape. This is for the
  /// compiler's probes: no call may be running.
  void replaceConstant(int64_t index, const Tensor &value);

private:
  friend class Context;

  void dispatch(int64_t function, const void *first, void *second) const;
  /// Makes every resident of one constant from its value.
  void layOut(int64_t constant, const Tensor &value);

  Program compiled;
  size_t chosenImage;
  sys::Mapping code;
  ResidentMemory memory;
  /// For each resident: its address, and the tensor there if it is not in `memory`.
  std::vector<void *> residents;
  std::vector<Tensor> keptTensors;
  mutable ThreadPool pool;
};

/// The scratch memory of calls, for one thread at a time. The executable must
/// outlive it.
class Context {
public:
  explicit Context(const Executable &executable) : executable(executable) {}

  /// Receives each tapped tensor, and may change its elements.
  using TapHandler = std::function<void(int64_t tap, const Tensor &value)>;

  /// Checks the inputs, which are in the entry point's order, and runs it.
  std::vector<Tensor> run(std::span<const Tensor> inputs, const TapHandler &onTap = {},
                          size_t entryPoint = 0);

  std::vector<Tensor> operator()(std::span<const Tensor> inputs) { return run(inputs); }

  /// The same, with one buffer for each output. The results refer to the buffers,
  /// except where a buffer's address is null. Throws if a buffer is too small.
  std::vector<Tensor> runInto(std::span<const Tensor> inputs,
                              std::span<const std::span<std::byte>> buffers, size_t entryPoint = 0);

  int64_t scratchBytes() const { return static_cast<int64_t>(arena.size); }

  /// One launch of a kernel. See `abi::Call::parallel`.
  struct KernelRun {
    int64_t name, work, bytes;
    double seconds;
  };
  using KernelHandler = std::function<void(const KernelRun &)>;
  /// If set, each kernel is timed.
  KernelHandler onKernel;

private:
  class Call;

  const Executable &executable;
  /// Grows to the largest call's needs.
  sys::Mapping arena;
};

} // namespace itc
