//===- Executable.h - A loaded model and its calls ------------------------===//

#pragma once

#include "itc/Runtime/Arena.h"
#include "itc/Runtime/Program.h"
#include "itc/Runtime/ResidentMemory.h"
#include "itc/Support/ThreadPool.h"

namespace itc {

/// The position of the fastest image that this processor runs. `ITC_ISA` in the environment
/// names the best target that may be picked.
size_t chooseImage(std::span<const Image> images);

/// A program whose best image for this processor is mapped, and whose constants
/// are laid out. Any number of threads may share one, each with a `Context`.
class Executable {
public:
  /// Gives the plain value of a constant. It is called from several threads.
  /// A large result may be kept, so its memory must live as long as it does.
  using ConstantSource = std::function<Tensor(int64_t index)>;

  /// `threads` is as for `ThreadPool`.
  Executable(Program program, const ConstantSource &constants, int threads);

  /// What `residentContents` once gave for the same image, within a file.
  struct MappedResidents {
    sys::Mapping file;
    std::vector<ByteSpan> residents;
  };
  Executable(Program program, MappedResidents mapped, int threads);

  const Program &program() const { return compiled; }
  const Image &image() const { return compiled.images[chosenImage]; }

  /// The memory that the code and the constants take.
  int64_t residentBytes() const;
  std::vector<ByteSpan> residentContents() const;

  /// Gives a constant another value of the same type and shape. This is for the
  /// compiler's probes: no call may be running.
  void replaceConstant(int64_t index, const Tensor &value);

private:
  friend class Call;
  friend class Context;

  Executable(Program program, int threads);

  void dispatch(int64_t function, const void *first, void *second) const;
  /// Makes every resident of one constant from its value.
  void layOut(int64_t constant, const Tensor &value);

  Program compiled;
  size_t chosenImage;
  sys::Mapping code;
  ResidentMemory memory;
  sys::Mapping cacheFile;
  /// For each resident: its address, its size, and the tensor there if that is kept as it came.
  std::vector<void *> residents;
  std::vector<size_t> residentSizes;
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

  Arena scratch;

  /// One launch of a kernel. See `abi::Call::parallel`.
  struct KernelRun {
    int64_t name, work, bytes;
    double seconds;
  };
  using KernelHandler = std::function<void(const KernelRun &)>;
  /// If set, each kernel is timed.
  KernelHandler onKernel;

private:
  class WholeCall;

  const Executable &executable;
};

} // namespace itc
