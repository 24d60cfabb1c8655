//===- Call.cpp - One run of an entry point's code ------------------------===//

#include "Call.h"

#include "itc/Support/Error.h"

#include <chrono>

using namespace itc;

/// Lets generated code, which cannot be unwound, call `Method`. The first
/// exception is kept for `run`, and from then on every service does nothing.
template <auto Method, typename Result, typename... Arguments>
Result Call::serve(abi::Call *call, Arguments... arguments) noexcept {
  auto &self = *static_cast<Call *>(call);
  try {
    if (!self.failure)
      return (self.*Method)(arguments...);
  } catch (...) {
    self.failure = std::current_exception();
  }
  return Result();
}

Call::Call(const Executable &executable, const EntryPoint &entryPoint, ThreadPool &pool)
    : abi::Call{serve<&Call::runTasks>, serve<&Call::reserveArena>, serve<&Call::placeOutput>,
                serve<&Call::raise>,    serve<&Call::showTap>,      pool.size()},
      entryPoint(entryPoint), executable(executable), pool(pool) {}

void Call::run(std::span<const int64_t> dimensions, std::span<const void *const> addresses) {
  sizes = dimensions.data();
  inputs = addresses.data();
  residents = executable.residents.data();
  sys::FlushSubnormals flush;
  executable.dispatch(entryPoint.function, static_cast<abi::Call *>(this), nullptr);
  if (failure)
    std::rethrow_exception(failure);
}

void Call::runTasks(abi::Task task, void *arguments, int64_t count, int64_t name, int64_t work,
                    int64_t bytes) {
  using Clock = std::chrono::steady_clock;
  bool isTimed = onKernel && *onKernel;
  Clock::time_point start = isTimed ? Clock::now() : Clock::time_point();
  pool.run(task, arguments, count);
  if (isTimed)
    (*onKernel)({name, work, bytes, std::chrono::duration<double>(Clock::now() - start).count()});
}

/// Replaces each `{0}` and `{1}` in one of the program's messages.
static std::string fillIn(std::string message, int64_t first, int64_t second) {
  for (auto [mark, value] : {std::pair("{0}", first), std::pair("{1}", second)})
    for (size_t at = 0; (at = message.find(mark, at)) != std::string::npos;)
      message.replace(at, std::string_view(mark).size(), std::to_string(value));
  return message;
}

void Call::raise(int64_t message, int64_t first, int64_t second) {
  throw Error(fillIn(executable.program().messages.at(message), first, second));
}
