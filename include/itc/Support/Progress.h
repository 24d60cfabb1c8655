//===- Progress.h - Progress bars -----------------------------------------===//

#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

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

  /// While one lives, the work of its thread reports to it and draws nothing. It is called on
  /// that thread alone, and may throw to stop the work.
  class Observer {
  public:
    using Callback = std::function<void(const std::string &label, int64_t done, int64_t steps)>;

    explicit Observer(Callback callback);
    ~Observer();
    Observer(const Observer &) = delete;
    Observer &operator=(const Observer &) = delete;

  private:
    friend class Progress;
    Callback callback;
    const Observer *outer;
    std::thread::id thread = std::this_thread::get_id();
  };

private:
  void draw();

  std::string label;
  int64_t steps;
  int64_t done = 0;
  int64_t drawnPercent = -1;
  const Observer *observer;
  bool visible;
  std::mutex mutex;
};

/// `text` with control characters escaped, so that a name from a model cannot
/// drive the terminal.
std::string printable(std::string_view text);

} // namespace itc
