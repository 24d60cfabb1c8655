//===- Parts.cpp - Running a batch in parts -------------------------------===//

#include "Parts.h"

#include "Call.h"

using namespace itc;

int64_t itc::countParts(const EntryPoint &entryPoint, std::span<const Tensor> inputs, int threads) {
  if (!entryPoint.partElements || inputs.front().size() == 0)
    return 1;
  int64_t samples = inputs.front().shape().front();
  int64_t inSample = inputs.front().size() / samples;
  int64_t inPart = (*entryPoint.partElements - 1) / inSample + 1;
  // Threads that have a sample fewer than others may idle for an eighth of the time.
  int64_t idle = (threads - samples % threads) % threads;
  return 7 * idle > samples ? 1 : std::max<int64_t>(samples / threads / inPart * threads, 1);
}

namespace {
class PartCall final : public Call {
public:
  /// Without an `arena`, the call only finds out how large one must be.
  PartCall(const Batch &batch, ThreadPool &alone, void *arena,
           const Context::KernelHandler &handler)
      : Call(batch.executable, batch.entryPoint, alone), batch(batch), arena(arena) {
    onKernel = &handler;
  }

  void runSamples(int64_t begin, int64_t end) {
    first = begin;
    Extents dimensions(batch.dimensions.begin(), batch.dimensions.end());
    dimensions.front() = end - begin;
    std::vector<const void *> addresses;
    for (size_t index = 0; index < batch.inputs.size(); ++index) {
      const Shape &shape = entryPoint.inputs[index].shape;
      bool isBatched = !shape.empty() && shape.front() == entryPoint.inputs.front().shape.front();
      addresses.push_back(isBatched ? startIn(batch.inputs[index]) : batch.inputs[index].data());
    }
    run(dimensions, addresses);
  }

  int64_t arenaBytes = 0;

private:
  void *startIn(const Tensor &whole) const { return whole.rows(first, 0).data(); }

  void *reserveArena(int64_t bytes) override {
    arenaBytes = bytes;
    return arena;
  }
  void *placeOutput(int64_t index, const int64_t *) override {
    return startIn(batch.outputs[index]);
  }

  const Batch &batch;
  void *arena;
  int64_t first = 0;
};
} // namespace

void itc::runInParts(const Batch &batch, int64_t parts, ThreadPool &pool, Arena &arena,
                     const Context::KernelHandler &onKernel) {
  ThreadPool alone(1);
  int64_t samples = batch.dimensions.front();
  PartCall largest(batch, alone, nullptr, onKernel);
  largest.runSamples(0, (samples - 1) / parts + 1);
  // The code asks for a multiple of the alignment, and may read that much further.
  int64_t stride = largest.arenaBytes + abi::bufferAlignment;
  auto *memory = static_cast<std::byte *>(arena.reserve(stride * pool.size()));

  std::mutex reporting;
  Context::KernelHandler onPartsKernel;
  if (onKernel)
    onPartsKernel = [&](Context::KernelRun run) {
      std::scoped_lock lock(reporting);
      run.seconds /= pool.size();
      onKernel(run);
    };
  auto border = [&](int64_t part) {
    return static_cast<int64_t>(static_cast<__int128_t>(samples) * part / parts);
  };
  pool.forEachOnThread(parts, [&](int64_t part, int64_t thread) {
    PartCall(batch, alone, memory + thread * stride, onPartsKernel)
        .runSamples(border(part), border(part + 1));
  });
}
