//===- Arrays.cpp - Between NumPy's arrays and tensors --------------------===//
//
// Both ways go through the buffer protocol, so no version of NumPy is built in.
//
//===----------------------------------------------------------------------===//

#include "Arrays.h"

#include "itc/Support/Error.h"

#include <array>

using namespace itc;
using namespace itc::python;

/// The code of each `ElementType` in Python's `struct` module.
static constexpr std::array formats{"?", "b", "B", "h", "H", "i", "I", "l", "L", "e", "f", "d"};

static std::optional<ElementType> typeOf(const Py_buffer &view) {
  std::string_view format = view.format;
  if (format.starts_with('<') || format.starts_with('='))
    format.remove_prefix(1);
  if (format.size() != 1)
    return std::nullopt;
  for (auto [kind, codes] : {std::pair('b', "?"), {'i', "bhilq"}, {'u', "BHILQ"}, {'f', "efd"}})
    if (std::string_view(codes).contains(format))
      return elementTypeOf(kind, view.itemsize);
  return std::nullopt;
}

/// A tensor over the object's own memory, if that is dense, aligned and native.
static std::optional<Tensor> borrow(PyObject *object) {
  std::shared_ptr<Py_buffer> view(new Py_buffer{}, [](Py_buffer *released) {
    PyBuffer_Release(released);
    delete released;
  });
  if (PyObject_GetBuffer(object, view.get(), PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) != 0) {
    PyErr_Clear();
    return std::nullopt;
  }
  std::optional<ElementType> type = typeOf(*view);
  if (!type || reinterpret_cast<uintptr_t>(view->buf) % byteWidth(*type) != 0)
    return std::nullopt;
  return Tensor(*type, {view->shape, view->shape + view->ndim}, view->buf, view);
}

Tensor python::toTensor(PyObject *object) {
  if (std::optional<Tensor> tensor = borrow(object))
    return std::move(*tensor);
  static PyObject *asArray = nullptr;
  if (!asArray)
    asArray = imported("itc._arrays", "as_array").release();
  Object array = checked(PyObject_CallFunctionObjArgs(asArray, object, nullptr));
  if (std::optional<Tensor> tensor = borrow(array.get()))
    return std::move(*tensor);
  fail("expected an array of numbers, but found one of ",
       toText(checked(PyObject_GetAttrString(array.get(), "dtype")).get()));
}

namespace {
/// The object that owns an array's elements.
struct Storage {
  PyObject base;
  Tensor *tensor;
};
} // namespace

static int exportStorage(PyObject *self, Py_buffer *view, int flags) {
  const Tensor &tensor = *reinterpret_cast<Storage *>(self)->tensor;
  *view = {.buf = tensor.data(),
           .obj = Py_NewRef(self),
           .len = std::ssize(tensor.bytes()),
           .itemsize = byteWidth(tensor.type()),
           .ndim = static_cast<int>(tensor.rank()),
           .format = const_cast<char *>(formats[static_cast<size_t>(tensor.type())]),
           .shape = const_cast<Py_ssize_t *>(tensor.shape().data())};
  return 0;
}

static void freeStorage(PyObject *self) {
  Object type(reinterpret_cast<PyObject *>(Py_TYPE(self)));
  delete reinterpret_cast<Storage *>(self)->tensor;
  PyObject_Free(self);
}

static PyTypeObject *createStorageType() {
  std::array<PyType_Slot, 3> slots{{{Py_bf_getbuffer, reinterpret_cast<void *>(exportStorage)},
                                    {Py_tp_dealloc, reinterpret_cast<void *>(freeStorage)}}};
  PyType_Spec spec{"itc._runtime.Storage", sizeof(Storage), 0, Py_TPFLAGS_DISALLOW_INSTANTIATION,
                   slots.data()};
  return reinterpret_cast<PyTypeObject *>(checked(PyType_FromSpec(&spec)).release());
}

Object python::toArray(Tensor tensor) {
  // The GIL guards these. A static's own lock could deadlock with it.
  static PyTypeObject *storageType = nullptr;
  static PyObject *asArray = nullptr;
  if (!asArray) {
    storageType = createStorageType();
    asArray = imported("numpy", "asarray").release();
  }
  Object storage = checked(PyType_GenericAlloc(storageType, 0));
  reinterpret_cast<Storage *>(storage.get())->tensor = new Tensor(std::move(tensor));
  return checked(PyObject_CallFunctionObjArgs(asArray, storage.get(), nullptr));
}
