//===- Context.cpp - Calls of a loaded model ------------------------------===//

#include "itc/Runtime/Abi.h"
#include "itc/Runtime/Executable.h"
#include "itc/Support/Error.h"

#include <chrono>

using namespace itc;

using Buffers = std::span<const std::span<std::byte>>;

static const EntryPoint &entryPointAt(const Program &program, size_t index) {
  if (index >= program.entryPoints.size())
    fail("expected an entry point below ", program.entryPoints.size(), ", but found ", index);
  return program.entryPoints[index];
}

/// Replaces each `{0}` and `{1}` in one of the program's messages.
static std::string fillIn(std::string message, int64_t first, int64_t second) {
  for (auto [mark, value] : {std::pair("{0}", first), std::pair("{1}", second)})
    for (size_t at = 0; (at = message.find(mark, at)) != std::string::npos;)
      message.replace(at, std::string_view(mark).size(), std::to_string(value));
  return message;
}

/// Whether a caller's buffer is all that `Abi.h` promises for `bytes` of output.
static bool suitsCode(std::span<std::byte> buffer, size_t bytes) {
  return reinterpret_cast<uintptr_t>(buffer.data()) % abi::bufferAlignment == 0 &&
         buffer.size() >= bytes + abi::bufferAlignment;
}

/// One call of an entry point, and the services that its code asks for.
class Context::Call : public abi::Call {
public:
  Call(Context &context, size_t entryPointIndex, const TapHandler &onTap, Buffers buffers)
      : abi::Call{serve<&Call::runTasks>, serve<&Call::reserveArena>, serve<&Call::placeOutput>,
                  serve<&Call::raise>, serve<&Call::showTap>},
        executable(context.executable), arena(context.scratch), onKernel(context.onKernel),
        entryPoint(entryPointAt(executable.program(), entryPointIndex)), onTap(onTap),
        buffers(buffers), outputs(entryPoint.outputs.size()) {
    if (!buffers.empty() && buffers.size() != outputs.size())
      itc::fail("expected ", outputs.size(), " output buffers, but found ", buffers.size());
  }

  std::vector<Tensor> run(std::span<const Tensor> arrays) && {
    Extents dimensions = bindDimensions(entryPoint.inputs, arrays);
    std::vector<const void *> addresses(arrays.size());
    std::ranges::transform(arrays, addresses.begin(), &Tensor::data);
    threads = executable.pool.size();
    sizes = dimensions.data();
    inputs = addresses.data();
    residents = executable.residents.data();

    sys::FlushSubnormals flush;
    executable.dispatch(entryPoint.function, static_cast<abi::Call *>(this), nullptr);
    arena.release();
    if (failure)
      std::rethrow_exception(failure);
    moveToBuffers();
    return std::move(outputs);
  }

private:
  /// Lets generated code, which cannot be unwound, call `Method`. The first
  /// exception is kept for `run`, and from then on every service does nothing.
  template <auto Method, typename Result, typename... Arguments>
  static Result serve(abi::Call *call, Arguments... arguments) noexcept {
    auto &self = *static_cast<Call *>(call);
    try {
      if (!self.failure)
        return (self.*Method)(arguments...);
    } catch (...) {
      self.failure = std::current_exception();
    }
    return Result();
  }

  void runTasks(abi::Task task, void *arguments, int64_t count, int64_t name, int64_t work,
                int64_t bytes) {
    using Clock = std::chrono::steady_clock;
    Clock::time_point start = onKernel ? Clock::now() : Clock::time_point();
    executable.pool.run(task, arguments, count);
    if (onKernel)
      onKernel({name, work, bytes, std::chrono::duration<double>(Clock::now() - start).count()});
  }

  void *reserveArena(int64_t bytes) { return arena.reserve(bytes); }

  void *placeOutput(int64_t index, const int64_t *extents) {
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
    return outputs[index].data();
  }

  void raise(int64_t message, int64_t first, int64_t second) {
    throw Error(fillIn(executable.program().messages.at(message), first, second));
  }

  void showTap(int64_t index, float *data, int64_t rank, const int64_t *shape) {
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

  const Executable &executable;
  Arena &arena;
  const KernelHandler &onKernel;
  const EntryPoint &entryPoint;
  const TapHandler &onTap;
  Buffers buffers;
  std::vector<Tensor> outputs;
  std::exception_ptr failure;
};

std::vector<Tensor> Context::run(std::span<const Tensor> inputs, const TapHandler &onTap,
                                 size_t entryPoint) {
  return Call(*this, entryPoint, onTap, {}).run(inputs);
}

std::vector<Tensor> Context::runInto(std::span<const Tensor> inputs, Buffers buffers,
                                     size_t entryPoint) {
  return Call(*this, entryPoint, {}, buffers).run(inputs);
}
