//===- ThreadPool.h - Parallel loops with little latency ------------------===//

#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>

namespace itc {

/// Runs the tasks of one loop at a time. Each thread starts on a contiguous
/// share, which keeps data in the cache of the core that made it, and then steals
/// from the ends of the others'.
///
/// The caller always works and can finish alone: it does so when the pool is busy
/// with another caller. Workers start on first use, and again after a `fork`.
/// They spin briefly between loops and then sleep.
class ThreadPool {
public:
  /// `thread` is below `size()`, and no two tasks of a loop share it at once.
  using Task = void (*)(void *arguments, int64_t index, int64_t thread);

  /// `threads` counts the caller. 0 means one for each available core.
  explicit ThreadPool(int threads = 0);
  ~ThreadPool();
  ThreadPool(const ThreadPool &) = delete;
  ThreadPool &operator=(const ThreadPool &) = delete;

  int size() const { return threads; }

  /// Runs `task` for each index below `count`. Workers flush subnormal numbers.
  void run(Task task, void *arguments, int64_t count);

  /// The same for a body that may throw. Of several exceptions, that of the
  /// lowest index is rethrown. Subnormal numbers are flushed on every thread.
  void forEach(int64_t count, const std::function<void(int64_t)> &body) {
    forEachOnThread(count, [&](int64_t index, int64_t) { body(index); });
  }
  void forEachOnThread(int64_t count,
                       const std::function<void(int64_t index, int64_t thread)> &body);

private:
  class Crew;

  int threads;
  /// One more than the fork generation of the caller that holds the pool, or 0.
  std::atomic<uint64_t> holder = 0;
  std::unique_ptr<Crew> crew;
};

} // namespace itc
