//===- ThreadPool.cpp - Parallel loops with little latency ----------------===//

#include "itc/Support/ThreadPool.h"

#include "itc/Support/Error.h"
#include "itc/Support/System.h"

#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

using namespace itc;

/// The workers, and the loop that they are on.
class ThreadPool::Crew {
public:
  explicit Crew(int threads) : shares(threads) {}

  ~Crew() {
    stopping = true;
    announce();
  }

  void start() {
    for (size_t thread = 1; thread < shares.size(); ++thread)
      workers.emplace_back([this, thread] { serve(thread); });
  }

  void run(Task newTask, void *newArguments, int64_t count) {
    task = newTask;
    arguments = newArguments;
    unfinished.store(count, std::memory_order_relaxed);
    auto border = [&](size_t thread) {
      return static_cast<uint32_t>((count * thread + shares.size() - 1) / shares.size());
    };
    for (size_t thread = 0; thread < shares.size(); ++thread)
      shares[thread].range.store({border(thread), border(thread + 1)}, std::memory_order_release);
    announce();
    work(0);
    while (!spinUntil([&] { return unfinished.load(std::memory_order_acquire) == 0; }))
      std::this_thread::yield();
  }

  const uint64_t generation = sys::forkGeneration();

private:
  struct alignas(8) Range {
    uint32_t begin, end;
  };
  struct alignas(64) Share {
    std::atomic<Range> range = Range{0, 0};
  };

  /// Waits for about as long as the gap between two calls from a Python loop.
  /// Yielding now and then lets more threads than cores make progress.
  template <typename Condition>
  static bool spinUntil(Condition done) {
    constexpr std::chrono::microseconds patience(200);
    std::optional<std::chrono::steady_clock::time_point> deadline;
    while (true) {
      for (int spin = 0; spin < 512; ++spin) {
        if (done())
          return true;
        sys::relax();
      }
      auto now = std::chrono::steady_clock::now();
      if (!deadline)
        deadline = now + patience;
      else if (now > *deadline)
        return false;
      std::this_thread::yield();
    }
  }

  void announce() {
    ++epoch;
    if (sleepers > 0) {
      std::scoped_lock lock(mutex);
      wake.notify_all();
    }
  }

  void serve(size_t thread) {
    sys::FlushSubnormals flush;
    while (true) {
      uint64_t seen = epoch;
      if (stopping)
        return;
      work(thread);
      auto announced = [&] { return epoch != seen; };
      if (spinUntil(announced))
        continue;
      std::unique_lock lock(mutex);
      ++sleepers;
      wake.wait(lock, announced);
      --sleepers;
    }
  }

  /// A loop cannot end while a claimed task is unfinished, so `task` and
  /// `arguments` are safe to read after a claim, and only then.
  void work(size_t thread) {
    int64_t done = 0;
    for (size_t turn = 0; turn < shares.size(); ++turn) {
      std::atomic<Range> &share = shares[(thread + turn) % shares.size()].range;
      Range range = share.load(std::memory_order_relaxed);
      while (range.begin < range.end) {
        Range rest =
            turn == 0 ? Range{range.begin + 1, range.end} : Range{range.begin, range.end - 1};
        if (!share.compare_exchange_weak(range, rest, std::memory_order_acquire))
          continue;
        task(arguments, turn == 0 ? range.begin : rest.end, static_cast<int64_t>(thread));
        ++done;
        range = rest;
      }
    }
    if (done > 0)
      unfinished.fetch_sub(done, std::memory_order_release);
  }

  std::vector<Share> shares;
  Task task = nullptr;
  void *arguments = nullptr;
  std::atomic<int64_t> unfinished = 0;
  std::atomic<uint64_t> epoch = 0;
  std::atomic<int> sleepers = 0;
  std::atomic<bool> stopping = false;
  std::mutex mutex;
  std::condition_variable wake;
  /// Last, so that the workers are joined before anything that they use goes.
  std::vector<std::jthread> workers;
};

ThreadPool::ThreadPool(int threads) : threads(threads == 0 ? sys::availableCores() : threads) {
  constexpr int mostThreads = 1024;
  if (threads < 0 || threads > mostThreads)
    fail("expected a thread count from 0 to ", mostThreads, ", but found ", threads);
}

/// The child of a `fork` has a crew's memory but none of its threads, so it must
/// neither use the crew nor destroy it.
template <typename Crew>
static void abandonIfForked(std::unique_ptr<Crew> &crew) {
  if (crew && crew->generation != sys::forkGeneration())
    std::ignore = crew.release();
}

ThreadPool::~ThreadPool() { abandonIfForked(crew); }

void ThreadPool::run(Task task, void *arguments, int64_t count) {
  uint64_t self = sys::forkGeneration() + 1;
  if (threads == 1 || count <= 1 || count > UINT32_MAX || holder.exchange(self) == self) {
    for (int64_t index = 0; index < count; ++index)
      task(arguments, index, 0);
    return;
  }
  abandonIfForked(crew);
  if (!crew) {
    crew = std::make_unique<Crew>(threads);
    try {
      crew->start();
    } catch (const std::system_error &) { // NOLINT(bugprone-empty-catch)
      // The shares of workers that could not start are stolen by the others.
    }
  }
  crew->run(task, arguments, count);
  holder.store(0, std::memory_order_release);
}

void ThreadPool::forEachOnThread(int64_t count, const std::function<void(int64_t, int64_t)> &body) {
  std::vector<std::exception_ptr> failures(count);
  auto guarded = [&](int64_t index, int64_t thread) {
    try {
      body(index, thread);
    } catch (...) {
      failures[index] = std::current_exception();
    }
  };
  sys::FlushSubnormals flush;
  run([](void *closure, int64_t index,
         int64_t thread) { (*static_cast<decltype(guarded) *>(closure))(index, thread); },
      &guarded, count);
  for (const std::exception_ptr &failure : failures)
    if (failure)
      std::rethrow_exception(failure);
}
