//===- Request.cpp - What the user asks of a compilation ------------------===//

#include "itc/Compression/Request.h"

#include "itc/Support/Error.h"
#include "llvm/ADT/StringSwitch.h"

#include <cmath>

using namespace itc;

void itc::checkWidth(int bits) {
  if (!llvm::is_contained({2, 3, 4, 5, 6, 8, 16, 32}, bits))
    fail("expected 2, 3, 4, 5, 6, 8, 16 or 32 bits, but found ", bits);
}

std::optional<int64_t> Request::maxBytes() const {
  if (maxSize.empty())
    return std::nullopt;
  llvm::StringRef text = llvm::StringRef(maxSize).trim();
  llvm::StringRef number =
      text.take_while([](char letter) { return llvm::isDigit(letter) || letter == '.'; });
  double unit = llvm::StringSwitch<double>(text.drop_front(number.size()).ltrim())
                    .CasesLower({"", "b"}, 1)
                    .CaseLower("kb", 1e3)
                    .CaseLower("mb", 1e6)
                    .CaseLower("gb", 1e9)
                    .CaseLower("kib", 0x1p10)
                    .CaseLower("mib", 0x1p20)
                    .CaseLower("gib", 0x1p30)
                    .Default(0);
  double count = 0;
  if (number.getAsDouble(count) || count * unit < 1 || count * unit > 0x1p60)
    fail("expected a size in bytes, kB, MB, GB, KiB, MiB or GiB, such as 20MB, but found '",
         maxSize, "'");
  // 33.98 times a million is a hair under 33980000.
  return static_cast<int64_t>(count * unit + 1e-3);
}

void Request::check() const {
  if (!std::isfinite(ratio) || ratio < 0)
    fail("expected a positive ratio, but found ", ratio);
  if (prefer != "speed" && prefer != "accuracy")
    fail("expected to prefer speed or accuracy, but found '", prefer, "'");
  std::ignore = maxBytes();
  if (bits == 0)
    return;
  checkWidth(bits);
  if (hasSizeBudget())
    fail("one width for every layer leaves no way to meet a size: give bits or a size, not both");
}

std::string Request::describe() const {
  std::string flags = calibration.empty() ? "" : " --calibration DATA";
  auto add = [&](const char *flag, bool isGiven, const auto &value) {
    if (isGiven)
      flags += cat(" --", flag, " ", value);
  };
  add("ratio", ratio != 0, ratio);
  add("max-size", !maxSize.empty(), maxSize);
  add("bits", bits != 0, bits);
  for (auto [flag, values] : {std::pair("max-error", &maxErrors),
                              {"metric", &metrics},
                              {"layer", &pins},
                              {"state", &state}})
    for (const std::string &value : *values)
      add(flag, true, value);
  add("plan", !plan.empty(), "FILE.json");
  add("prefer", prefer != "speed", prefer);
  return flags;
}
