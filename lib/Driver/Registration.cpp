//===- Registration.cpp - All of ITC's dialects and passes ----------------===//

#include "itc/Driver/Registration.h"

#include "itc/Codegen/Backend.h"
#include "itc/Compression/Passes.h"
#include "itc/Conversion/Passes.h"
#include "itc/Dialect/HIR/Transforms/Passes.h"
#include "itc/Dialect/MIR/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"

void itc::registerAllDialects(mlir::DialectRegistry &registry) {
  registry.insert<hir::HIRDialect>();
  codegen::registerDialects(registry);
}

void itc::registerAllPasses() {
  mlir::registerTransformsPasses();
  hir::registerPasses();
  registerConversionPasses();
  mir::registerMIRPasses();
  registerCompressionPasses();
  codegen::registerCodegenPasses();
  mlir::PassPipelineRegistration<>("mir-prepare", "Expand and fuse, as code generation needs",
                                   codegen::buildPreparePipeline);
}
