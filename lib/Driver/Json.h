//===- Json.h - The form of reports ---------------------------------------===//

#pragma once

#include <nlohmann/json.hpp>

namespace itc {

using Json = nlohmann::ordered_json;

/// Names from a model need not be UTF-8. Numbers that are not finite become null.
inline std::string toText(const Json &report, int indent = -1) {
  return report.dump(indent, ' ', false, Json::error_handler_t::replace);
}

} // namespace itc
