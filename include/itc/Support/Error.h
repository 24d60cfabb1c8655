//===- Error.h - Failures that a user can act on --------------------------===//
//
// Code that has no IR to attach a diagnostic to throws `Error`. Passes, the C
// API and the commands catch it. An assertion means that ITC itself is wrong.
//
//===----------------------------------------------------------------------===//

#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace itc {

/// Bad usage or bad input. The message holds the facts.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// A valid request whose budget cannot be met.
class BudgetError : public Error {
public:
  using Error::Error;
};

/// Prints the parts into one string.
template <typename... Parts>
std::string cat(const Parts &...parts) {
  std::ostringstream stream;
  stream.precision(4);
  (stream << ... << parts);
  return stream.str();
}

/// Prints the items with commas between them.
template <typename Range>
std::string commaSeparated(const Range &items) {
  std::string text;
  const char *separator = "";
  for (const auto &item : items) {
    text += cat(separator, item);
    separator = ", ";
  }
  return text;
}

/// Prints the items as `[a, b, c]`.
template <typename Range>
std::string bracketed(const Range &items) {
  return "[" + commaSeparated(items) + "]";
}

template <typename... Parts>
[[noreturn]] void fail(const Parts &...parts) {
  throw Error(cat(parts...));
}

/// Calls `body`, and starts the message of any failure with `subject`.
template <typename Body>
decltype(auto) inContext(const std::string &subject, Body &&body) {
  try {
    return body();
  } catch (const BudgetError &) {
    throw;
  } catch (const Error &error) {
    fail(subject, ": ", error.what());
  }
}

} // namespace itc
