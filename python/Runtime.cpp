//===- Runtime.cpp - The extension module itc._runtime --------------------===//
//
// itc/_runtime.pyi declares the same names, with their types.
//
//===----------------------------------------------------------------------===//

#include "Arrays.h"
#include "itc/Runtime/Artifact.h"
#include "itc/Support/Error.h"
#include "itc/Support/PendingOutput.h"

#include <array>

using namespace itc;
using namespace itc::python;

namespace {
/// An artifact, and a context for each thread that has run it at once.
struct Model {
  std::unique_ptr<Context> takeContext();

  EntryPoint entryPoint;
  std::vector<Attachment> attachments;
  size_t scratchLimit;
  /// Null if the artifact is for other processors, which `refusal` then explains.
  std::unique_ptr<Executable> executable;
  std::string refusal;
  /// Guarded by the GIL, which unlike a mutex is sound after a `fork`.
  std::vector<std::unique_ptr<Context>> idleContexts;
};
} // namespace

std::unique_ptr<Context> Model::takeContext() {
  if (!executable)
    fail(refusal);
  if (idleContexts.empty())
    idleContexts.emplace_back(std::make_unique<Context>(*executable))->scratch.limit = scratchLimit;
  std::unique_ptr<Context> context = std::move(idleContexts.back());
  idleContexts.pop_back();
  return context;
}

static constexpr const char *capsuleName = "itc._runtime.Handle";

static Model &modelOf(PyObject *handle) {
  void *model = PyCapsule_GetPointer(handle, capsuleName);
  if (!model)
    throw PendingError();
  return *static_cast<Model *>(model);
}

template <typename... Results>
static void parse(PyObject *arguments, const char *format, Results *...results) {
  if (!PyArg_ParseTuple(arguments, format, results...))
    throw PendingError();
}

static ByteSpan spanOf(const char *data, Py_ssize_t size) {
  return std::as_bytes(std::span(data, size));
}

template <typename Range, typename Convert>
static Object tupleOf(const Range &items, Convert convert) {
  Object tuple = checked(PyTuple_New(std::ssize(items)));
  for (Py_ssize_t index = 0; index < std::ssize(items); ++index)
    PyTuple_SetItem(tuple.get(), index, convert(items[index]).release());
  return tuple;
}

static Object describe(const TensorSpec &spec) {
  Object shape = tupleOf(spec.shape, [](const Dim &dim) {
    return dim.constant() ? checked(PyLong_FromLongLong(dim.estimate())) : fromText(dim.str());
  });
  return checked(
      PyTuple_Pack(3, fromText(spec.name).get(), fromText(nameOf(spec.type)).get(), shape.get()));
}

/// Why this processor cannot run the artifact, or an empty string.
static std::string refusalOf(const Artifact &artifact) {
  try {
    chooseImage(artifact.program().images);
    return {};
  } catch (const Error &error) {
    return error.what();
  }
}

static Object describe(const Attachment &attachment) {
  return checked(
      Py_BuildValue("(On)", fromText(attachment.name).get(), std::ssize(attachment.coded)));
}

static Object load(PyObject *arguments) {
  const char *path = nullptr, *content = nullptr, *cache = nullptr;
  Py_ssize_t size = 0, scratchLimit = 0;
  int threads = 0, mustRun = 0;
  parse(arguments, "yy#iynp", &path, &content, &size, &threads, &cache, &scratchLimit, &mustRun);
  std::optional<Artifact> artifact;
  std::unique_ptr<Model> model;
  {
    WithoutGil unlocked;
    artifact = *path ? Artifact::open(path) : Artifact::parse(spanOf(content, size));
    model = std::make_unique<Model>(Model{.entryPoint = artifact->program().entryPoints.front(),
                                          .attachments = artifact->attachments(),
                                          .scratchLimit = static_cast<size_t>(scratchLimit),
                                          .refusal = mustRun ? "" : refusalOf(*artifact)});
    if (model->refusal.empty())
      model->executable = artifact->load(threads, cache);
  }
  Object handle = checked(
      PyCapsule_New(model.get(), capsuleName, [](PyObject *capsule) { delete &modelOf(capsule); }));
  const Model &loaded = *model.release();
  auto described = [](const auto &items) {
    return tupleOf(items, [](const auto &item) { return describe(item); });
  };
  auto targetOf = [](const Image &image) { return fromText(image.target); };
  return checked(Py_BuildValue(
      "(OOOOOOOK)", handle.get(), described(loaded.entryPoint.inputs).get(),
      described(loaded.entryPoint.outputs).get(), described(loaded.attachments).get(),
      tupleOf(artifact->program().images, targetOf).get(),
      loaded.executable ? targetOf(loaded.executable->image()).get() : Py_None,
      fromText(artifact->report()).get(), static_cast<unsigned long long>(artifact->checksum())));
}

static NamedTensors toTensors(PyObject *feeds) {
  if (!PyDict_Check(feeds) && !PyObject_HasAttrString(feeds, "keys"))
    fail("expected a mapping from input names to arrays, but found ",
         toText(checked(PyType_GetName(Py_TYPE(feeds))).get()));
  Object keys = checked(PyMapping_Keys(feeds));
  NamedTensors arrays;
  for (Py_ssize_t index = 0; index < PyList_Size(keys.get()); ++index) {
    PyObject *key = PyList_GetItem(keys.get(), index);
    Object value = checked(PyObject_GetItem(feeds, key));
    std::string name = toText(key);
    arrays.emplace_back(name,
                        inContext("input '" + name + "'", [&] { return toTensor(value.get()); }));
  }
  return arrays;
}

static Object run(PyObject *arguments) {
  PyObject *handle = nullptr, *feeds = nullptr;
  parse(arguments, "OO", &handle, &feeds);
  Model &model = modelOf(handle);
  NamedTensors arrays = toTensors(feeds);
  std::unique_ptr<Context> context = model.takeContext();
  std::vector<Tensor> outputs;
  {
    WithoutGil unlocked;
    outputs = context->run(matchInputs(model.entryPoint.inputs, arrays));
  }
  model.idleContexts.push_back(std::move(context));

  Object results = checked(PyDict_New());
  for (size_t index = 0; index < outputs.size(); ++index)
    if (PyDict_SetItem(results.get(), fromText(model.entryPoint.outputs[index].name).get(),
                       toArray(std::move(outputs[index])).get()) != 0)
      throw PendingError();
  return results;
}

static Object readAttachment(PyObject *arguments) {
  PyObject *handle = nullptr;
  Py_ssize_t index = 0;
  parse(arguments, "On", &handle, &index);
  Bytes content = modelOf(handle).attachments.at(index).content();
  return checked(PyBytes_FromStringAndSize(reinterpret_cast<const char *>(content.data()),
                                           std::ssize(content)));
}

static Object checksumOf(PyObject *arguments) {
  const char *content = nullptr;
  Py_ssize_t size = 0;
  parse(arguments, "y#", &content, &size);
  return checked(PyLong_FromUnsignedLongLong(Artifact::parse(spanOf(content, size)).checksum()));
}

static Object writeFile(PyObject *arguments) {
  const char *path = nullptr, *content = nullptr;
  Py_ssize_t size = 0;
  parse(arguments, "yy#", &path, &content, &size);
  {
    WithoutGil unlocked;
    writeAtomically(path, spanOf(content, size));
  }
  return Object(Py_NewRef(Py_None));
}

template <Object (*Function)(PyObject *)>
static PyObject *exposed(PyObject *, PyObject *arguments) {
  try {
    try {
      return Function(arguments).release();
    } catch (const std::exception &) {
      raiseInPython(std::current_exception());
    }
  } catch (const std::exception &error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return nullptr;
}

// NOLINTNEXTLINE(readability-identifier-naming): Python looks for this name.
PyMODINIT_FUNC PyInit__runtime() {
  static std::array<PyMethodDef, 6> functions{
      {{"load", exposed<load>, METH_VARARGS},
       {"run", exposed<run>, METH_VARARGS},
       {"read_attachment", exposed<readAttachment>, METH_VARARGS},
       {"checksum_of", exposed<checksumOf>, METH_VARARGS},
       {"write_file", exposed<writeFile>, METH_VARARGS}}};
  static PyModuleDef module{PyModuleDef_HEAD_INIT, "_runtime", nullptr, -1, functions.data()};
  return PyModule_Create(&module);
}
