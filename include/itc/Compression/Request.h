//===- Request.h - What the user asks of a compilation --------------------===//

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace itc {

/// The flags of `itc compile`, and the options of the passes, as they were typed.
/// Zero and empty mean not given.
struct Request {
  /// Throws if a value is out of range, or two budgets exclude each other.
  void check() const;
  std::optional<int64_t> maxBytes() const;
  /// The flags that shape the artifact, without any path.
  std::string describe() const;
  bool hasSizeBudget() const { return ratio != 0 || !maxSize.empty(); }
  bool hasErrorBudget() const { return !maxErrors.empty() || (!hasSizeBudget() && bits == 0); }

  std::string calibration;
  double ratio = 0;
  std::string maxSize;
  int bits = 0;
  /// Each is `VALUE` or `OUTPUT=VALUE`.
  std::vector<std::string> maxErrors, metrics;
  /// Each is `GLOB=BITS`.
  std::vector<std::string> pins;
  /// Each is `OUTPUT=INPUT`.
  std::vector<std::string> state;
  /// A JSON file of sensitivities and widths, and a folder that keeps analyses.
  std::string plan, cache;
  std::string prefer = "speed";
  std::vector<std::string> targets;
  /// Files to carry in the artifact, each under the last part of its path.
  std::vector<std::string> attachments;
  int threads = 0;
};

/// Throws unless `bits` is a width that a user may ask for.
void checkWidth(int bits);

} // namespace itc
