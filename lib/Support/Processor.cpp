//===- Processor.cpp - What differs between x86-64 and Arm ----------------===//

#include "itc/Support/System.h"

using namespace itc;

#if defined(__x86_64__)

#include <immintrin.h>

bool sys::hasCpuFeature(std::string_view feature) {
  // The builtin takes only literals.
  return (feature == "avx2" && __builtin_cpu_supports("avx2")) ||
         (feature == "fma" && __builtin_cpu_supports("fma")) ||
         (feature == "f16c" && __builtin_cpu_supports("f16c")) ||
         (feature == "bmi2" && __builtin_cpu_supports("bmi2")) ||
         (feature == "avxvnni" && __builtin_cpu_supports("avxvnni")) ||
         (feature == "avx512f" && __builtin_cpu_supports("avx512f")) ||
         (feature == "avx512bw" && __builtin_cpu_supports("avx512bw")) ||
         (feature == "avx512dq" && __builtin_cpu_supports("avx512dq")) ||
         (feature == "avx512vl" && __builtin_cpu_supports("avx512vl")) ||
         (feature == "avx512vnni" && __builtin_cpu_supports("avx512vnni"));
}

void sys::relax() { _mm_pause(); }

sys::FlushSubnormals::FlushSubnormals() : saved(_mm_getcsr()) {
  _mm_setcsr(_MM_MASK_MASK | _MM_ROUND_NEAREST | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
}

sys::FlushSubnormals::~FlushSubnormals() { _mm_setcsr(saved); }

#elif defined(__aarch64__)

#include <fpu_control.h>
#include <sys/auxv.h>

bool sys::hasCpuFeature(std::string_view feature) {
  return feature == "dotprod" && (::getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
}

void sys::relax() { asm volatile("yield"); }

sys::FlushSubnormals::FlushSubnormals() {
  // With the other bits clear, nothing traps and results round to nearest.
  constexpr fpu_control_t flushToZero = 1 << 24;
  _FPU_GETCW(saved);
  _FPU_SETCW(flushToZero);
}

sys::FlushSubnormals::~FlushSubnormals() { _FPU_SETCW(saved); }

#else
#error "ITC runs on x86-64 and on 64-bit Arm"
#endif
