//===- Text.cpp - Text files as people save them --------------------------===//

#include "itc/Support/Text.h"

#include "itc/Support/Error.h"

#include <charconv>
#include <cmath>
#include <iconv.h>

using namespace itc;

std::string itc::readText(const Path &path) {
  sys::Mapping file = sys::mapFile(path);
  std::string text(reinterpret_cast<const char *>(file.data.get()), file.size);
  if (text.starts_with("\xEF\xBB\xBF"))
    return text.substr(3);
  if (!text.starts_with("\xFF\xFE") && !text.starts_with("\xFE\xFF"))
    return text;
  std::string converted(2 * text.size(), '\0');
  char *from = text.data(), *to = converted.data();
  size_t unread = text.size(), room = converted.size();
  std::unique_ptr<void, int (*)(iconv_t)> converter(::iconv_open("UTF-8", "UTF-16"), ::iconv_close);
  ::iconv(converter.get(), &from, &unread, &to, &room);
  if (unread > 0)
    fail(path.string(), ": it starts as UTF-16, but byte ", text.size() - unread, " is not");
  return converted.substr(0, converted.size() - room);
}

std::vector<int64_t> itc::readIds(const Path &path) {
  constexpr std::string_view separators = " \t\r\n,;[]\"";
  constexpr size_t longestQuote = 40;
  std::string text = readText(path);
  std::vector<int64_t> ids;
  for (size_t end = 0, start = 0;
       (start = text.find_first_not_of(separators, end)) != std::string::npos;) {
    end = std::min(text.find_first_of(separators, start), text.size());
    // NumPy's `savetxt` and spreadsheets write whole numbers as floats.
    double id = -1;
    bool isNumber = std::from_chars(&text[start], &text[end], id).ptr == &text[end];
    if (!isNumber || id < 0 || id > INT32_MAX || id != std::floor(id))
      fail(path.string(), ", line ", 1 + std::count(text.data(), &text[start], '\n'),
           ": expected an id, but found '", text.substr(start, std::min(end - start, longestQuote)),
           "'");
    ids.push_back(static_cast<int64_t>(id));
  }
  if (ids.empty())
    fail(path.string(), ": expected ids, but found none");
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  return ids;
}
