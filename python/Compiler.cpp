//===- Compiler.cpp - The extension module itc._compiler ------------------===//
//
// It is apart from itc._runtime, which must load without LLVM. itc/_compiler.pyi declares the
// same names, with their types.
//
//===----------------------------------------------------------------------===//

#include "Arrays.h"
#include "itc/Driver/Driver.h"
#include "itc/Support/Error.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

using namespace itc;
namespace nb = nanobind;

/// The functions get copies, which they may change or keep. `metrics` must outlive the result.
static TensorMetrics wrapMetrics(const nb::dict &metrics) {
  auto copyOf = [](const Tensor &tensor) {
    return python::toArray(Tensor::fromBytes(tensor.type(), tensor.shape(), tensor.bytes()));
  };
  TensorMetrics wrapped;
  for (auto [name, function] : metrics)
    wrapped.emplace_back(nb::cast<std::string>(name), [copyOf, function](const Tensor &reference,
                                                                         const Tensor &other) {
      nb::gil_scoped_acquire acquire;
      return static_cast<double>(nb::float_(function(copyOf(reference), copyOf(other))));
    });
  return wrapped;
}

template <typename Struct>
static auto bindStruct(nb::module_ &module, const char *name) {
  return nb::class_<Struct>(module, name).def(nb::init<>());
}

NB_MODULE(_compiler, module) {
  nb::register_exception_translator([](const std::exception_ptr &failure, void *) {
    try {
      std::rethrow_exception(failure);
    } catch (const Error &error) {
      PyErr_SetString(nb::object(nb::module_::import_("itc").attr("Error")).ptr(), error.what());
    }
  });

  bindStruct<Request>(module, "Request")
      .def_rw("max_errors", &Request::maxErrors)
      .def_rw("metrics", &Request::metrics)
      .def_rw("state", &Request::state)
      .def_rw("threads", &Request::threads);
  bindStruct<Specialization>(module, "Specialization")
      .def_rw("shapes", &Specialization::shapes)
      .def_rw("values", &Specialization::values)
      .def_rw("entry", &Specialization::entry)
      .def_rw("keep_tokens", &Specialization::keepTokens)
      .def_rw("unknown_token", &Specialization::unknownToken)
      .def_rw("pool", &Specialization::pool)
      .def_rw("normalize", &Specialization::normalize);
  bindStruct<Gates>(module, "Gates")
      .def_rw("max_abs", &Gates::maxAbsolute, nb::arg().none())
      .def_rw("max_rel", &Gates::maxRelative, nb::arg().none())
      .def_rw("min_cosine", &Gates::minCosine, nb::arg().none())
      .def_rw("min_agreement", &Gates::minAgreement, nb::arg().none())
      .def_rw("max_accuracy_drop", &Gates::maxAccuracyDrop, nb::arg().none());
  bindStruct<Validation>(module, "Validation")
      .def_rw("data", &Validation::data)
      .def_rw("labels", &Validation::labels)
      .def_rw("gates", &Validation::gates)
      .def_rw("report", &Validation::report);

  module.def("validate",
             [](const Path &model, const Path &other, Validation validation, const Request &request,
                const Specialization &specialization, const nb::dict &metrics) {
               validation.tensorMetrics = wrapMetrics(metrics);
               nb::gil_scoped_release release;
               return validateModel(model, other, validation, request, specialization);
             });
}
