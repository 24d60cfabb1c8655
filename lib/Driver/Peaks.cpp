//===- Peaks.cpp - What this processor can do at best ---------------------===//
//
// The loops are assembly, which no compiler can shorten. Twelve sums hide each one's latency.
//
//===----------------------------------------------------------------------===//

#include "Peaks.h"

#include "itc/Support/System.h"
#include "itc/Support/ThreadPool.h"

#include <chrono>
#include <cstring>

using namespace itc;

static constexpr int64_t turns = 4'000'000, sums = 12;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are pieces of a string.
#define ITC_LOOP(instructions)                                                                     \
  [] {                                                                                             \
    int64_t left = turns;                                                                          \
    asm volatile("vzeroall\n1:\n.irp n,0,1,2,3,4,5,6,7,8,9,10,11\n" instructions "\n.endr\n"       \
                 "dec %0\njnz 1b\nvzeroupper"                                                      \
                 : "+r"(left)                                                                      \
                 :                                                                                 \
                 : "cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8",   \
                   "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");                  \
  }
// NOLINTEND(bugprone-macro-parentheses)

/// The most `work` a second, over a few runs of `task` on every thread at once.
static double bestRate(ThreadPool &pool, int64_t work, const std::function<void(int64_t)> &task) {
  std::chrono::duration<double> best(1e9);
  for (int run = 0; run < 5; ++run) {
    auto start = std::chrono::steady_clock::now();
    pool.forEach(pool.size(), task);
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  return static_cast<double>(work * pool.size()) / best.count();
}

Peaks itc::measurePeaks(const std::string &target, int threads) {
  void (*floats)() = ITC_LOOP("vfmadd231ps %%ymm14, %%ymm15, %%ymm\\n");
  void (*integer)() = ITC_LOOP("vpmaddubsw %%ymm14, %%ymm15, %%ymm12\n"
                               "vpaddw %%ymm12, %%ymm\\n, %%ymm\\n");
  int64_t lanes = 8;
  if (target == "avx-vnni")
    integer = ITC_LOOP("%{vex%} vpdpbusd %%ymm14, %%ymm15, %%ymm\\n");
  if (target == "avx512-vnni") {
    floats = ITC_LOOP("vfmadd231ps %%zmm14, %%zmm15, %%zmm\\n");
    integer = ITC_LOOP("vpdpbusd %%zmm14, %%zmm15, %%zmm\\n");
    lanes = 16;
  }
  ThreadPool pool(threads);
  int64_t share = (int64_t(512) << 20) / pool.size();
  sys::Mapping memory = sys::allocate(share * pool.size());
  std::memset(memory.data.get(), 1, memory.size);
  return {bestRate(pool, turns * sums * lanes * 4, [&](int64_t) { integer(); }),
          bestRate(pool, turns * sums * lanes, [&](int64_t) { floats(); }),
          bestRate(pool, share, [&](int64_t thread) {
            [[maybe_unused]] const void *volatile found =
                std::memchr(memory.data.get() + thread * share, 0, share);
          })};
}
