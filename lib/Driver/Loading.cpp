//===- Loading.cpp - Models and artifacts, ready to run -------------------===//

#include "Loading.h"

#include "itc/Codegen/Backend.h"
#include "itc/Compression/Samples.h"
#include "itc/Conversion/Passes.h"
#include "itc/Driver/Registration.h"
#include "itc/Frontend/Import.h"

using namespace itc;
using namespace mlir;

std::unique_ptr<MLIRContext> itc::createContext() {
  // LLVM would abort.
  [[maybe_unused]] static const bool throwsWithoutMemory =
      (llvm::install_bad_alloc_error_handler(
           [](void *, const char *, bool) { throw std::bad_alloc(); }),
       true);
  DialectRegistry registry;
  registerAllDialects(registry);
  auto context = std::make_unique<MLIRContext>(registry, MLIRContext::Threading::DISABLED);
  context->loadAllAvailableDialects();
  return context;
}

bool itc::isModelFile(const Path &file) {
  return llvm::is_contained({".onnx", ".pt2"}, StringRef(file.extension().string()).lower());
}

ImportedModel::ImportedModel(const Path &file, const Specialization &specialization)
    : module(importModel(*context, file, specialization)) {
  convertToMIR(*module);
}

std::unique_ptr<Executable> ImportedModel::load(int threads) const {
  ThreadPool pool(threads);
  return codegen::loadOnHost(*module, pool);
}

DataSet ImportedModel::samples(const Path &data, const Executable &loaded,
                               std::span<const std::string> state) const {
  return data.empty() ? generateData(*module, loaded, state) : openData(*module, data, state);
}
