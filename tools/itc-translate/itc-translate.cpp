//===- itc-translate.cpp - Between other formats and ITC's text -----------===//

#include "../Options.h"
#include "itc/Driver/Driver.h"
#include "itc/Support/Progress.h"

#include <CLI/CLI.hpp>
#include <iostream>

static int translate(int argc, char **argv) {
  CLI::App app("Translates between other formats and ITC's text");
  std::string model, text, output = "-";
  std::vector<std::string> targets;
  int threads = 0;
  itc::Specialization specialization;
  CLI::Option_group *actions = app.add_option_group("Actions");
  actions->require_option(1);
  CLI::Option *import = actions->add_option("--import", model, "A model to translate to hir");
  CLI::Option *emit =
      actions->add_option("--emit-artifact", text, "A module in hir or mir to compile as it is");
  CLI::Option *list =
      actions->add_flag("--list-operators")->description("Print the supported ONNX operators");
  itc::addImportOptions(app, specialization)->needs(import);
  emit->needs(app.add_option("-o,--output", output, "The file to write"));
  app.add_option("--target", targets, "The targets of the artifact's code")
      ->allow_extra_args(false);
  app.add_option("--threads", threads, "Threads to use; all cores by default");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError &error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (*import)
    itc::importToText(model, output, specialization);
  else if (*list)
    std::cout << itc::listOperators();
  else
    itc::emitArtifact(text, output, targets, threads);
  return 0;
}

int main(int argc, char **argv) {
  try {
    return translate(argc, argv);
  } catch (const std::exception &error) {
    std::cerr << "itc-translate: error: " << itc::printable(error.what()) << "\n";
    return 2;
  }
}
