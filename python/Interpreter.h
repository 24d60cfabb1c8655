//===- Interpreter.h - References, errors and the lock of CPython ---------===//
//
// This keeps to the stable ABI of Python 3.11, which nanobind does not reach on its own, so that
// one build of the runtime serves every later Python.
//
//===----------------------------------------------------------------------===//

#pragma once

#include <Python.h>

#include <exception>
#include <memory>
#include <string>

namespace itc::python {

/// Python's own error indicator has been set.
struct PendingError : std::exception {};

struct Release {
  void operator()(PyObject *object) const { Py_DecRef(object); }
};
/// A reference, which must be dropped with the GIL held.
using Object = std::unique_ptr<PyObject, Release>;

/// Takes over the result of a call that gives null when it fails.
inline Object checked(PyObject *result) {
  if (!result)
    throw PendingError();
  return Object(result);
}

Object imported(const char *module, const char *name);
/// Names from a model need not be UTF-8.
Object fromText(std::string_view text);
/// What `str` gives.
std::string toText(PyObject *object);

/// Sets Python's error from a `PendingError`, an `itc::Error` or a lack of memory. Throws any
/// other exception again.
void raiseInPython(const std::exception_ptr &failure);

/// Lets other threads run Python until the end of the scope.
class WithoutGil {
public:
  WithoutGil() = default;
  ~WithoutGil();
  WithoutGil(const WithoutGil &) = delete;
  WithoutGil &operator=(const WithoutGil &) = delete;

private:
  PyThreadState *state = PyEval_SaveThread();
};

} // namespace itc::python
