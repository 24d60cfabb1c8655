//===- Context.cpp - Calls of a loaded model ------------------------------===//

#include "Call.h"
#include "Parts.h"
#include "itc/Support/Error.h"

using namespace itc;

using Buffers = std::span<const std::span<std::byte>>;

static const EntryPoint &entryPointAt(const Program &program, size_t index) {
  if (index >= program.entryPoints.size())
    fail("expected an entry point below ", program.entryPoints.size(), ", but found ", index);
  return program.entryPoints[index];
}

/// Whether a caller's buffer is all that `Abi.h` promises for `bytes` of output.
static bool suitsCode(std::span<std::byte> buffer, size_t bytes) {
  return reinterpret_cast<uintptr_t>(buffer.data()) % abi::bufferAlignment == 0 &&
         buffer.size() >= bytes + abi::bufferAlignment;
}

/// A call on all of the inputs. If those are to run in parts, it only checks their sizes and places
/// the outputs.
class Context::WholeCall final : public Call {
public:
  WholeCall(Context &context, size_t entryPointIndex, const TapHandler &onTap, Buffers buffers)
      : Call(context.executable, entryPointAt(context.executable.program(), entryPointIndex),
             context.executable.pool),
        context(context), onTap(onTap), buffers(buffers), outputs(entryPoint.outputs.size()) {
    onKernel = &context.onKernel;
    if (!buffers.empty() && buffers.size() != outputs.size())
      itc::fail("expected ", outputs.size(), " output buffers, but found ", buffers.size());
  }
  ~WholeCall() override { context.scratch.release(); }

  std::vector<Tensor> runOn(std::span<const Tensor> arrays) && {
    Extents dimensions = bindDimensions(entryPoint.inputs, arrays);
    std::vector<const void *> addresses(arrays.size());
    std::ranges::transform(arrays, addresses.begin(), &Tensor::data);
    ThreadPool &crew = context.executable.pool;
    parts = countParts(entryPoint, arrays, crew.size());
    run(dimensions, addresses);
    if (parts > 1)
      runInParts({context.executable, entryPoint, dimensions, arrays, outputs}, parts, crew,
                 context.scratch, context.onKernel);
    moveToBuffers();
    return std::move(outputs);
  }

private:
  void *reserveArena(int64_t bytes) override {
    return parts > 1 ? this : context.scratch.reserve(bytes);
  }

  void *placeOutput(int64_t index, const int64_t *extents) override {
    const TensorSpec &spec = entryPoint.outputs[index];
    Extents shape(extents, extents + spec.shape.size());
    size_t bytes = elementCount(shape) * byteWidth(spec.type);
    std::span<std::byte> buffer = buffers.empty() ? std::span<std::byte>() : buffers[index];
    if (buffer.data() && buffer.size() < bytes)
      itc::fail("output '", spec.name, "': ", spec.type, bracketed(shape), " needs ", bytes,
                " bytes, but its buffer has ", buffer.size());
    outputs[index] = buffer.data() && suitsCode(buffer, bytes)
                         ? Tensor(spec.type, std::move(shape), buffer.data())
                         : Tensor::uninitialized(spec.type, std::move(shape));
    return parts > 1 && index + 1 == std::ssize(outputs) ? nullptr : outputs[index].data();
  }

  void showTap(int64_t index, float *data, int64_t rank, const int64_t *shape) override {
    if (onTap)
      onTap(index, Tensor(ElementType::F32, Extents(shape, shape + rank), data));
  }

  /// Copies the outputs whose buffers the code could not write itself.
  void moveToBuffers() {
    for (size_t index = 0; index < buffers.size(); ++index) {
      Tensor &result = outputs[index];
      std::byte *buffer = buffers[index].data();
      if (!buffer || buffer == result.data())
        continue;
      std::ranges::copy(result.bytes(), buffer);
      result = Tensor(result.type(), result.shape(), buffer);
    }
  }

  Context &context;
  const TapHandler &onTap;
  Buffers buffers;
  std::vector<Tensor> outputs;
  int64_t parts = 1;
};

std::vector<Tensor> Context::run(std::span<const Tensor> inputs, const TapHandler &onTap,
                                 size_t entryPoint) {
  return WholeCall(*this, entryPoint, onTap, {}).runOn(inputs);
}

std::vector<Tensor> Context::runInto(std::span<const Tensor> inputs, Buffers buffers,
                                     size_t entryPoint) {
  return WholeCall(*this, entryPoint, {}, buffers).runOn(inputs);
}
