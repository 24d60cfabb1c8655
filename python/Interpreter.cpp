//===- Interpreter.cpp - References, errors and the lock of CPython -------===//

#include "Interpreter.h"

#include "itc/Support/Error.h"

#include <thread>

using namespace itc;
using namespace itc::python;

Object python::imported(const char *module, const char *name) {
  return checked(PyObject_GetAttrString(checked(PyImport_ImportModule(module)).get(), name));
}

Object python::fromText(std::string_view text) {
  return checked(
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

std::string python::toText(PyObject *object) {
  Object text = checked(PyObject_Str(object));
  Py_ssize_t size = 0;
  const char *letters = PyUnicode_AsUTF8AndSize(text.get(), &size);
  if (!letters)
    throw PendingError();
  return {letters, static_cast<size_t>(size)};
}

void python::raiseInPython(const std::exception_ptr &failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const PendingError &) {
    return;
  } catch (const Error &error) {
    const char *type = dynamic_cast<const BudgetError *>(&error) ? "BudgetError" : "Error";
    PyErr_SetObject(imported("itc._errors", type).get(), fromText(error.what()).get());
  } catch (const std::bad_alloc &) {
    PyErr_NoMemory();
  }
}

WithoutGil::~WithoutGil() {
  // Python ends a daemon thread here if it is exiting, and unwinding further would abort.
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    while (true)
      std::this_thread::sleep_for(std::chrono::hours(1));
  }
}
