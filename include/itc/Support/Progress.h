//===- Progress.h - Progress bars -----------------------------------------===//

#pragma once

#include <cstdint>
#include <mutex>
#include <string>

namespace itc {

/// A bar on standard error, drawn only if that is a terminal, and erased at the
/// end of its scope.
class Progress {
public:
  Progress(std::string label, int64_t steps);
  ~Progress();
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;

  /// Counts one step. Any thread may call this.
  void advance();

private:
  void draw();

  std::string label;
  int64_t steps;
  int64_t done = 0;
  int64_t drawnPercent = -1;
  bool visible;
  std::mutex mutex;
};

/// `text` with control characters escaped, so that a name from a model cannot
/// drive the terminal.
std::string printable(std::string_view text);

} // namespace itc
