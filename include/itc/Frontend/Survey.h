//===- Survey.h - What can be told of a model without importing it --------===//

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace itc {

struct Survey {
  std::vector<std::string> inputs, outputs;
  int64_t parameters = 0;
  /// Each operator that has no rule, and its first node.
  std::map<std::string, std::string> unsupported;
};

} // namespace itc
