//===- ThreadPoolTest.cpp - Parallel loops --------------------------------===//

#include "itc/Support/ThreadPool.h"

#include "Testing.h"

#include <latch>
#include <thread>

using namespace itc;
using namespace itc::test;

static bool runsEachIndexOnce(ThreadPool &pool, int64_t count) {
  std::vector<std::atomic<int>> visits(count);
  pool.forEach(count, [&](int64_t index) { ++visits[index]; });
  return std::ranges::all_of(visits, [](int times) { return times == 1; });
}

/// Returns only if two tasks run at the same time.
static void meetAWorker(ThreadPool &pool) {
  std::latch both(2);
  pool.forEach(2, [&](int64_t) { both.arrive_and_wait(); });
}

TEST(ThreadPool, RunsEachIndexOnce) {
  for (int threads : {1, 2, 5}) {
    ThreadPool pool(threads);
    for (int64_t count = 0; count < 200; ++count)
      ASSERT_TRUE(runsEachIndexOnce(pool, count)) << threads << " threads, " << count << " tasks";
  }
}

TEST(ThreadPool, WakesSleepingWorkers) {
  ThreadPool pool(2);
  meetAWorker(pool);
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  meetAWorker(pool);
}

TEST(ThreadPool, ServesConcurrentAndNestedCallers) {
  ThreadPool pool(3);
  auto call = [&] {
    for (int turn = 0; turn < 200; ++turn)
      pool.forEach(4, [&](int64_t) { EXPECT_TRUE(runsEachIndexOnce(pool, 9)); });
  };
  std::jthread first(call), second(call), third(call);
}

TEST(ThreadPool, RethrowsTheFirstFailure) {
  auto failFromThree = [](int64_t index) {
    if (index >= 3)
      fail("task ", index);
  };
  EXPECT_THAT([&] { ThreadPool(2).forEach(8, failFromThree); }, failsWith("task 3"));
  EXPECT_THAT([] { ThreadPool pool(-1); }, failsWith("thread count"));
}

TEST(ThreadPool, FlushesSubnormalsOnlyInsideALoop) {
  volatile float least = std::numeric_limits<float>::min();
  ThreadPool(2).forEach(16, [&](int64_t) { EXPECT_EQ(least / 2, 0); });
  EXPECT_GT(least / 2, 0);
}

TEST(ThreadPoolDeathTest, StartsNewWorkersAfterAFork) {
  auto pool = std::make_unique<ThreadPool>(2);
  meetAWorker(*pool);
  auto inChild = [&] {
    meetAWorker(*pool);
    pool.reset();
    std::_Exit(0);
  };
  EXPECT_EXIT(inChild(), testing::ExitedWithCode(0), "");
  meetAWorker(*pool);
}
