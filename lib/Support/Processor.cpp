//===- Processor.cpp - What differs between x86-64 and Arm ----------------===//

#include "itc/Support/System.h"

using namespace itc;

#if defined(__x86_64__)

#include <cpuid.h>
#include <immintrin.h>
#include <map>

/// `__builtin_cpu_supports` rests on a support library, and that of the portable wheels'
/// toolchain finds no feature.
[[gnu::target("xsave")]] static std::map<std::string_view, bool> findFeatures() {
  struct {
    unsigned a = 0, b = 0, c = 0, d = 0;
  } basic, extended, further;
  __get_cpuid(1, &basic.a, &basic.b, &basic.c, &basic.d);
  __get_cpuid_count(7, 0, &extended.a, &extended.b, &extended.c, &extended.d);
  __get_cpuid_count(7, 1, &further.a, &further.b, &further.c, &further.d);
  // The system must also save the wider registers.
  uint64_t saved = (basic.c & bit_OSXSAVE) ? _xgetbv(0) : 0;
  bool has256 = (saved & 0x06) == 0x06, has512 = (saved & 0xE6) == 0xE6;
  return {{"avx2", has256 && (extended.b & bit_AVX2)},
          {"fma", has256 && (basic.c & bit_FMA)},
          {"f16c", has256 && (basic.c & bit_F16C)},
          {"bmi2", (extended.b & bit_BMI2) != 0},
          {"avxvnni", has256 && (further.a & bit_AVXVNNI)},
          {"avx512f", has512 && (extended.b & bit_AVX512F)},
          {"avx512bw", has512 && (extended.b & bit_AVX512BW)},
          {"avx512dq", has512 && (extended.b & bit_AVX512DQ)},
          {"avx512vl", has512 && (extended.b & bit_AVX512VL)},
          {"avx512vnni", has512 && (extended.c & bit_AVX512VNNI)}};
}

bool sys::hasCpuFeature(std::string_view feature) {
  static const std::map<std::string_view, bool> features = findFeatures();
  return features.contains(feature) && features.at(feature);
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
