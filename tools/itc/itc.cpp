//===- itc.cpp - The itc command ------------------------------------------===//

#include "itc/Driver/Driver.h"
#include "itc/Support/Error.h"
#include "itc/Support/Progress.h"

#include <CLI/CLI.hpp>
#include <iostream>
#include <nlohmann/json.hpp>

using namespace itc;

namespace {
enum ExitStatus : uint8_t { Done = 0, BudgetUnmet = 1, BadInput = 2 };

struct Arguments {
  std::string file, input, output;
  Request request;
  Specialization specialization;
  int64_t batch = 0;
  bool json = false;
};
} // namespace

static CLI::App *addCommand(CLI::App &app, const char *name, const char *description,
                            const char *operand, Arguments &arguments) {
  CLI::App *command = app.add_subcommand(name, description);
  command->add_option(operand, arguments.file)->required();
  command
      ->add_option("--threads", arguments.request.threads, "Threads to use; all cores by default")
      ->check(CLI::NonNegativeNumber);
  command->add_flag("--json", arguments.json, "Print the result as one JSON object");
  return command;
}

static CLI::App *addCompile(CLI::App &app, Arguments &arguments) {
  CLI::App *command = addCommand(app, "compile", "Compile a .onnx or .pt2 model to an artifact",
                                 "MODEL", arguments);
  Request &request = arguments.request;
  auto addList = [&](const char *name, std::vector<std::string> &values, const char *type,
                     const char *help) {
    command->add_option(name, values, help)->type_name(type)->allow_extra_args(false);
  };
  command->add_option("-o,--output", arguments.output, "The artifact to write")
      ->type_name("OUT.itc")
      ->required();
  command
      ->add_option("--calibration", request.calibration,
                   "Samples of the inputs: .npz, .npy, or a folder of them")
      ->type_name("DATA")
      ->check(CLI::ExistingPath);
  addList("--max-error", request.maxErrors, "[OUTPUT=]E",
          "The smallest artifact with at most this error");
  command
      ->add_option("--ratio", request.ratio, "The least error with weights this many times smaller")
      ->check(CLI::PositiveNumber);
  command->add_option("--max-size", request.maxSize,
                      "The least error with a file of at most this size, such as 20MB");
  command
      ->add_option("--bits", request.bits, "One width for every layer: 2, 3, 4, 5, 6, 8, 16 or 32")
      ->check(CLI::PositiveNumber);
  addList("--metric", request.metrics, "[OUTPUT=]M",
          "kl, relative or mismatch; none leaves an output unjudged");
  addList("--layer", request.pins, "GLOB=BITS", "Pin the width of the layers that match");
  command->add_option("--prefer", request.prefer,
                      "speed (the default) spends a little of the budget on it; accuracy does not");
  addList("--shape", arguments.specialization.shapes, "INPUT=1x576",
          "Fix an input's free dimensions");
  addList("--fix", arguments.specialization.values, "INPUT=VALUE",
          "Replace an input by a constant");
  addList("--target", request.targets, "TARGET", "x86-64 (the default), host, avx2 or avx512-vnni");
  return command;
}

static CLI::App *addRun(CLI::App &app, Arguments &arguments) {
  CLI::App *command =
      addCommand(app, "run", "Run an artifact on files of inputs", "ARTIFACT", arguments);
  command->add_option("--input", arguments.input, "A .npz or .npy file, or a folder of them")
      ->type_name("DATA")
      ->required();
  command->add_option("-o,--output", arguments.output, "The .npz file, or the folder, to write")
      ->type_name("PATH")
      ->required();
  command->add_option("--batch", arguments.batch, "Run so many rows of a free batch axis at a time")
      ->check(CLI::PositiveNumber);
  return command;
}

static ExitStatus runCommand(int argc, char **argv, Arguments &arguments) {
  CLI::App app("ITC, the information-theoretic compiler", "itc");
  app.set_version_flag("--version", ITC_VERSION);
  app.require_subcommand(1);
  CLI::App *compile = addCompile(app, arguments);
  CLI::App *run = addRun(app, arguments);
  CLI::App *inspect =
      addCommand(app, "inspect", "Describe an artifact or a model", "FILE", arguments);
  for (CLI::App *command : {compile, inspect})
    command
        ->add_option("--entry", arguments.specialization.entry, "Which program of a .pt2 to take")
        ->type_name("NAME");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError &error) {
    return app.exit(error) == 0 ? Done : BadInput;
  }

  if (*run) {
    std::string summary = runArtifact(arguments.file, arguments.input, arguments.output,
                                      arguments.batch, arguments.request.threads);
    std::cout << (arguments.json ? summary + "\n" : "");
    return Done;
  }
  std::string report = *compile ? compileModel(arguments.file, arguments.output, arguments.request,
                                               arguments.specialization)
                                : inspectFile(arguments.file, arguments.specialization);
  std::cout << (arguments.json ? report + "\n" : formatReport(report));
  return Done;
}

// NOLINTNEXTLINE(bugprone-exception-escape): only reporting a failure can still throw.
int main(int argc, char **argv) {
  Arguments arguments;
  try {
    return runCommand(argc, argv, arguments);
  } catch (const std::exception &error) {
    bool isBudget = dynamic_cast<const BudgetError *>(&error) != nullptr;
    std::cerr << "itc: error: " << printable(error.what()) << "\n";
    if (isBudget && arguments.json)
      std::cout << nlohmann::json{{"passed", false}, {"message", error.what()}}.dump(
                       -1, ' ', false, nlohmann::json::error_handler_t::replace)
                << "\n";
    return isBudget ? BudgetUnmet : BadInput;
  }
}
