//===- Text.h - Text files as people save them ----------------------------===//

#pragma once

#include "itc/Support/System.h"

#include <string>

namespace itc {

/// A file's text in UTF-8. A byte order mark is dropped, and may announce UTF-16.
std::string readText(const Path &path);

/// The distinct numbers of a file, in rising order. They may be one a line, separated by
/// commas, semicolons or spaces, or a JSON list. Throws for anything else, or for none.
std::vector<int64_t> readIds(const Path &path);

} // namespace itc
