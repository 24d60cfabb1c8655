//===- Labels.h - The true classes of a data set --------------------------===//

#pragma once

#include "itc/Support/Error.h"
#include "itc/Support/NumPy.h"

namespace itc {

/// The true classes of the first output's decisions, handed out in order. The path may be empty.
class Labels {
public:
  explicit Labels(const Path &file) : file(file) {
    if (!file.empty())
      values = inContext(file.string(), [&] {
        return parseNpy(sys::mapFile(file).bytes())
            .castLosslessly(ElementType::I64)
            .toVector<int64_t>();
      });
  }

  /// Empty once there are too few.
  std::span<const int64_t> take(int64_t count) {
    taken += count;
    return taken <= values.size() ? std::span(values).first(taken).last(count)
                                  : std::span<int64_t>();
  }

  void checkAllTaken() const {
    if (!file.empty() && taken != values.size())
      fail(file.string(), ": expected a label for each of ", taken, " rows, but found ",
           values.size());
  }

private:
  Path file;
  std::vector<int64_t> values;
  size_t taken = 0;
};

} // namespace itc
