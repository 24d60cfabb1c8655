//===- Compiler.cpp - The extension module itc._compiler ------------------===//
//
// It is apart from itc._runtime, which must load without LLVM. itc/_compiler.pyi declares the
// same names, with their types.
//
//===----------------------------------------------------------------------===//

#include "Arrays.h"
#include "itc/Driver/Driver.h"
#include "itc/Support/DataSet.h"
#include "itc/Support/Error.h"
#include "itc/Support/PendingOutput.h"
#include "itc/Support/Progress.h"

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

using namespace itc;
namespace nb = nanobind;

static Tensor copyOf(const Tensor &tensor) {
  return Tensor::fromBytes(tensor.type(), tensor.shape(), tensor.bytes());
}

/// Python gets copies, which it may change or keep.
static nb::object toPython(const Tensor &tensor) {
  return nb::steal(python::toArray(copyOf(tensor)).release());
}

static nb::dict toPython(const NamedTensors &tensors) {
  nb::dict arrays;
  for (const auto &[name, tensor] : tensors)
    arrays[name.c_str()] = toPython(tensor);
  return arrays;
}

/// `metrics` must outlive the result.
static TensorMetrics wrapMetrics(const nb::dict &metrics) {
  TensorMetrics wrapped;
  for (auto [name, function] : metrics)
    wrapped.emplace_back(
        nb::cast<std::string>(name), [function](const Tensor &reference, const Tensor &other) {
          nb::gil_scoped_acquire acquire;
          return static_cast<double>(nb::float_(function(toPython(reference), toPython(other))));
        });
  return wrapped;
}

static std::vector<Tensor> callReference(nb::handle function, const NamedTensors &inputs) {
  nb::gil_scoped_acquire acquire;
  std::vector<Tensor> outputs;
  for (nb::handle output : function(toPython(inputs)))
    outputs.push_back(copyOf(python::toTensor(output.ptr())));
  return outputs;
}

/// Runs a command without the GIL. At each of its steps, Ctrl-C or `progress` may end it.
static std::string runCommand(nb::handle progress, const std::function<std::string()> &command) {
  Progress::Observer observer([&](const std::string &label, int64_t done, int64_t steps) {
    nb::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals() != 0)
      throw nb::python_error();
    progress(label, done, steps);
  });
  nb::gil_scoped_release release;
  return command();
}

template <typename Struct>
static auto bindStruct(nb::module_ &module, const char *name) {
  return nb::class_<Struct>(module, name).def(nb::init<>());
}

static void bindArguments(nb::module_ &module) {
  bindStruct<Request>(module, "Request")
      .def_rw("calibration", &Request::calibration)
      .def_rw("ratio", &Request::ratio)
      .def_rw("max_size", &Request::maxSize)
      .def_rw("bits", &Request::bits)
      .def_rw("max_errors", &Request::maxErrors)
      .def_rw("metrics", &Request::metrics)
      .def_rw("pins", &Request::pins)
      .def_rw("state", &Request::state)
      .def_rw("plan", &Request::plan)
      .def_rw("cache", &Request::cache)
      .def_rw("prefer", &Request::prefer)
      .def_rw("targets", &Request::targets)
      .def_rw("attachments", &Request::attachments)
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
      .def_rw("report", &Validation::report)
      .def_rw("tensor_samples", &Validation::tensorSamples);
  bindStruct<Benchmark>(module, "Benchmark")
      .def_rw("input", &Benchmark::input)
      .def_rw("labels", &Benchmark::labels)
      .def_rw("state", &Benchmark::state)
      .def_rw("batch", &Benchmark::batch)
      .def_rw("threads", &Benchmark::threads)
      .def_rw("profiles", &Benchmark::profiles);
}

NB_MODULE(_compiler, module) {
  nb::register_exception_translator(
      [](const std::exception_ptr &failure, void *) { python::raiseInPython(failure); });
  bindArguments(module);

  module.def("compile", [](const Path &model, const Path &output, const Request &request,
                           const Specialization &changes, const std::string &report,
                           nb::handle progress) {
    return runCommand(progress,
                      [&] { return compileModel(model, output, request, changes, report); });
  });
  module.def("validate", [](const Path &model, const Path &other, Validation validation,
                            const Request &request, const Specialization &changes,
                            const nb::dict &metrics, const nb::list &references,
                            nb::handle progress) {
    validation.tensorMetrics = wrapMetrics(metrics);
    for (nb::handle reference : references)
      validation.reference = std::bind_front(callReference, reference);
    return runCommand(progress,
                      [&] { return validateModel(model, other, validation, request, changes); });
  });
  module.def("bench", [](const std::vector<std::string> &files, const Benchmark &benchmark,
                         const Specialization &changes, nb::handle progress) {
    return runCommand(progress, [&] { return benchFiles(files, benchmark, changes); });
  });
  module.def("inspect", inspectFile, nb::call_guard<nb::gil_scoped_release>());
  module.def("list_inputs", listInputs, nb::call_guard<nb::gil_scoped_release>());
  module.def("list_data_files", listDataFiles);
  module.def("refuse_to_replace", refuseToReplace);
  module.def("interpret", [](const Path &model, const nb::dict &feed) {
    NamedTensors inputs;
    for (auto [name, array] : feed)
      inputs.emplace_back(nb::cast<std::string>(name), python::toTensor(array.ptr()));
    return toPython(interpretModel(model, inputs));
  });
  module.def("format_report", formatReport);
  module.def("format_validation", formatValidation);
  module.def("format_benchmark", formatBenchmark);
  module.def("printable", [](const std::string &text) { return printable(text); });
}
