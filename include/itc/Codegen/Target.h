//===- Target.h - The table of instruction sets ---------------------------===//

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace itc::codegen {

/// How a target multiplies four unsigned bytes by four signed ones, and adds them
/// to a 32-bit lane.
enum class DotKind : uint8_t {
  /// One instruction, and exact.
  Quads,
  /// The same, but on signed bytes, so inputs are shifted by 128 first.
  SignedQuads,
  /// Through 16-bit sums of two products, which saturate. Weights that could reach
  /// the limit take a slower, exact route.
  SaturatingPairs,
};

enum class Architecture : uint8_t { X86, Arm };

struct Target {
  bool runsHere() const;

  std::string name;
  Architecture architecture = Architecture::X86;
  /// LLVM's names for what the code may use, and so what the processor must have.
  std::vector<std::string> features;
  /// 32-bit lanes in a vector register.
  int64_t lanes;
  /// Vector registers. A tile's sums take three quarters of them.
  int64_t registers;
  /// Whether a masked load or store costs no more than a plain one.
  bool hasMasks;
  DotKind dot;
  /// Spell the dot instructions in plain vector arithmetic.
  bool emulated = false;
};

/// Resolves names, and orders the targets from the fastest down. Besides the
/// table's rows there are `x86-64` (or no name) for all of that architecture, `host` for the best
/// that this processor runs, and `emulated-ROW` for a row's kernels on AVX2 alone.
std::vector<Target> selectTargets(const std::vector<std::string> &names);

bool anyRunsHere(const std::vector<std::string> &names);

} // namespace itc::codegen
