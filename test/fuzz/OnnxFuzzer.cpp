//===- OnnxFuzzer.cpp - Importing ONNX ------------------------------------===//

#include "Fuzzing.h"
#include "itc/Frontend/Import.h"

using namespace itc;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  fuzz::mayRefuse(
      [&] { importModel(context, fuzz::fileOf(std::as_bytes(std::span(data, size)))); });
  return 0;
}
