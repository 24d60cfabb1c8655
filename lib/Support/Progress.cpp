//===- Progress.cpp - Progress bars ---------------------------------------===//

#include "itc/Support/Progress.h"

#include "itc/Support/Error.h"
#include "itc/Support/System.h"

#include <iomanip>
#include <iostream>
#include <utility>

using namespace itc;

static constexpr const char *eraseLine = "\r\033[K";

static thread_local const Progress::Observer *currentObserver = nullptr;

Progress::Observer::Observer(Callback callback)
    : callback(std::move(callback)), outer(std::exchange(currentObserver, this)) {}

Progress::Observer::~Observer() { currentObserver = outer; }

Progress::Progress(std::string label, int64_t steps)
    : label(std::move(label)), steps(steps), observer(currentObserver),
      visible(steps > 0 && !observer && sys::standardErrorIsTerminal()) {
  draw();
}

Progress::~Progress() {
  if (visible)
    std::cerr << eraseLine;
}

void Progress::advance() {
  std::scoped_lock lock(mutex);
  done = std::min(done + 1, steps);
  draw();
}

void Progress::draw() {
  constexpr int64_t width = 30;
  if (observer && steps > 0 && observer->thread == std::this_thread::get_id())
    observer->callback(label, done, steps);
  if (!visible || 100 * done / steps == drawnPercent)
    return;
  drawnPercent = 100 * done / steps;
  int64_t filled = width * done / steps;
  std::cerr << cat(eraseLine, std::left, std::setw(24), label, " [", std::string(filled, '#'),
                   std::string(width - filled, '.'), "] ", drawnPercent, "%");
}

std::string itc::printable(std::string_view text) {
  std::string result;
  unsigned char previous = 0;
  for (unsigned char byte : text) {
    // UTF-8 writes the second range of control characters as C2 80 to C2 9F.
    bool wideControl = previous == 0xC2 && byte < 0xA0;
    if (wideControl)
      result.pop_back();
    if (wideControl || byte < 0x20 || byte == 0x7F)
      result += cat("\\x", std::hex, std::setfill('0'), std::setw(2), static_cast<int>(byte));
    else
      result += static_cast<char>(byte);
    previous = byte;
  }
  return result;
}
