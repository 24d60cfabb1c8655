//===- itc-translate.cpp - Between other formats and ITC's text -----------===//

#include "itc/Dialect/HIR/IR/HIROps.h"
#include "itc/Frontend/Import.h"
#include "itc/Support/PendingOutput.h"

#include <CLI/CLI.hpp>

static void importToText(const itc::Path &model, const itc::Path &output) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  mlir::OwningOpRef<mlir::ModuleOp> module = itc::importModel(context, model);
  itc::hir::saveWeights(*module, output);

  std::string text;
  llvm::raw_string_ostream(text) << *module << "\n";
  if (output == "-")
    llvm::outs() << text;
  else
    itc::writeAtomically(output, std::as_bytes(std::span(text)));
}

int main(int argc, char **argv) {
  CLI::App app("Translates between other formats and ITC's text");
  std::string model, output = "-";
  app.add_option("--import", model, "A model to translate to hir")->required();
  app.add_option("-o,--output", output, "The file to write");
  try {
    app.parse(argc, argv);
    importToText(model, output);
    return 0;
  } catch (const CLI::ParseError &error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception &error) {
    llvm::errs() << "itc-translate: " << error.what() << "\n";
    return 2;
  }
}
