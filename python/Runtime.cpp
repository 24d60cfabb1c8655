//===- Module.cpp - The extension module itc._runtime ---------------------===//
//
// itc/_runtime.pyi declares the same names, with their types.
//
//===----------------------------------------------------------------------===//

#include "Arrays.h"
#include "itc/Runtime/Artifact.h"
#include "itc/Support/Error.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

using namespace itc;
namespace nb = nanobind;

static NamedTensors toTensors(nb::handle feeds) {
  if (!nb::hasattr(feeds, "keys"))
    fail("expected a mapping from input names to arrays, but found ", nb::inst_name(feeds).c_str());
  NamedTensors arrays;
  for (nb::handle key : feeds) {
    nb::object value = feeds[key];
    std::string name = nb::str(key).c_str();
    arrays.emplace_back(name,
                        inContext("input '" + name + "'", [&] { return python::toTensor(value); }));
  }
  return arrays;
}

static nb::tuple shapeOf(const TensorSpec &spec) {
  nb::list shape;
  for (const Dim &dim : spec.shape) {
    std::optional<int64_t> extent = dim.constant();
    shape.append(extent ? nb::cast(*extent) : nb::cast(dim.str()));
  }
  return nb::tuple(shape);
}

namespace {
/// An executable, and a context for each thread that has run it at once.
class Model {
public:
  Model(const Path &path, int threads) : executable(Artifact::open(path).load(threads)) {}

  const EntryPoint &entryPoint() const { return executable->program().entryPoints.front(); }

  nb::dict run(nb::handle feeds) {
    NamedTensors arrays = toTensors(feeds);
    std::unique_ptr<Context> context = takeContext();
    std::vector<Tensor> outputs;
    {
      nb::gil_scoped_release release;
      outputs = context->run(matchInputs(entryPoint().inputs, arrays));
    }
    idleContexts.push_back(std::move(context));

    nb::dict results;
    for (size_t index = 0; index < outputs.size(); ++index)
      results[entryPoint().outputs[index].name.c_str()] =
          python::toArray(std::move(outputs[index]));
    return results;
  }

private:
  std::unique_ptr<Context> takeContext() {
    if (idleContexts.empty())
      return std::make_unique<Context>(*executable);
    std::unique_ptr<Context> context = std::move(idleContexts.back());
    idleContexts.pop_back();
    return context;
  }

  std::unique_ptr<Executable> executable;
  /// Guarded by the GIL, which unlike a mutex is sound after a `fork`.
  std::vector<std::unique_ptr<Context>> idleContexts;
};
} // namespace

NB_MODULE(_runtime, module) {
  // A daemon thread may rightly hold a model at exit.
  nb::set_leak_warnings(false);

  nb::exception<Error> error(module, "Error");
  error.doc() = "A bad artifact or input. The message says what was expected and what was found.";

  nb::class_<TensorSpec>(module, "TensorSpec", "An input or an output of a model.")
      .def_ro("name", &TensorSpec::name)
      .def_prop_ro(
          "type", [](const TensorSpec &spec) { return nameOf(spec.type); },
          "NumPy's name for the type.")
      .def_prop_ro("shape", shapeOf,
                   "A number for each fixed axis, and a name or formula for each free one.")
      .def("__repr__", [](const TensorSpec &spec) {
        return cat(spec.name, ": ", spec.type, bracketed(spec.shape));
      });

  nb::class_<Model>(module, "Model", "A loaded artifact. Any number of threads may run it at once.")
      .def_prop_ro("inputs", [](const Model &model) { return model.entryPoint().inputs; })
      .def_prop_ro("outputs", [](const Model &model) { return model.entryPoint().outputs; })
      .def("run", &Model::run, nb::arg("feeds"),
           "Runs the model on {name: array}, and returns its outputs by name, in order.");

  module.def(
      "load", [](const Path &path, int threads) { return Model(path, threads); }, nb::arg("path"),
      nb::arg("threads") = 0, nb::call_guard<nb::gil_scoped_release>(),
      "Loads an artifact. A call uses at most `threads` threads; 0 means one for each core.");
}
