//===- Running.cpp - Between exceptions and diagnostics -------------------===//

#include "itc/Dialect/HIR/Transforms/Running.h"

#include "itc/Support/Error.h"

using namespace mlir;

LogicalResult itc::diagnoseErrors(Operation *op, function_ref<void()> body) {
  try {
    body();
    return success();
  } catch (const std::exception &error) {
    return emitError(op->getLoc(), error.what());
  }
}

void itc::runPasses(ModuleOp module, function_ref<void(OpPassManager &)> build) {
  std::string messages;
  ScopedDiagnosticHandler collect(module.getContext(), [&](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
      return failure();
    messages += (messages.empty() ? "" : "; ") + diagnostic.str();
    return success();
  });
  PassManager passes(module.getContext());
  build(passes);
  if (failed(passes.run(module)))
    fail(messages);
}
