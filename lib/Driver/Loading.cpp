//===- Loading.cpp - Models and artifacts, ready to run -------------------===//

#include "Loading.h"

#include "itc/Codegen/Backend.h"
#include "itc/Conversion/Passes.h"
#include "itc/Driver/Registration.h"
#include "itc/Frontend/Import.h"

using namespace itc;
using namespace mlir;

std::unique_ptr<MLIRContext> itc::createContext() {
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
