//===- ReportFolder.h - The folder that --report names --------------------===//

#pragma once

#include "Json.h"
#include "itc/Support/Error.h"
#include "itc/Support/PendingOutput.h"

#include <fstream>

namespace itc {

/// Files that appear together, on `commit`. The folder's other files stay.
class ReportFolder {
public:
  explicit ReportFolder(const Path &folder) : destination(folder), pending(folder) {
    if (std::filesystem::exists(folder) && !std::filesystem::is_directory(folder))
      fail("cannot write a report to ", folder.string(), ": it is not a folder");
    std::filesystem::create_directory(pending.path());
  }

  void writeText(const std::string &name, const std::string &text) const {
    sys::writeFile(pending.path() / name, std::as_bytes(std::span(text)));
  }
  void write(const std::string &name, const Json &content) const {
    writeText(name, toText(content, /*indent=*/1) + "\n");
  }
  /// What a file would hold after `commit`. It is no object if the file is absent or damaged.
  Json read(const std::string &name) const {
    Path folder = std::filesystem::exists(pending.path() / name) ? pending.path() : destination;
    return Json::parse(std::ifstream(folder / name), nullptr, /*allow_exceptions=*/false);
  }
  void commit() { pending.commit(); }

private:
  Path destination;
  PendingOutput pending;
};

} // namespace itc
