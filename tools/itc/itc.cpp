//===- itc.cpp - The itc command ------------------------------------------===//

#include "../Options.h"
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
  std::string file, other, input, output, report;
  std::vector<std::string> files;
  Validation validation;

  Request request;
  Specialization specialization;
  int64_t batch = 0;
  bool json = false, profiles = false;
};
} // namespace

template <typename Operand>
static CLI::App *addCommand(CLI::App &app, const char *name, const char *description,
                            const char *operandName, Operand &operand, Arguments &arguments) {
  CLI::App *command = app.add_subcommand(name, description);
  command->add_option(operandName, operand)->required();
  command
      ->add_option("--threads", arguments.request.threads, "Threads to use; all cores by default")
      ->check(CLI::NonNegativeNumber);
  command->add_flag("--json", arguments.json, "Print the result as one JSON object");
  return command;
}

static void addState(CLI::App &command, Request &request) {
  addList(command, "--state", request.state, "OUTPUT=INPUT",
          "Each file is a stream of steps, in which that output feeds that input");
}

static void addMetric(CLI::App &command, Request &request) {
  addList(command, "--metric", request.metrics, "[OUTPUT=]M",
          "kl, relative or mismatch; none leaves an output unjudged");
}

static CLI::App *addCompile(CLI::App &app, Arguments &arguments) {
  CLI::App *command = addCommand(app, "compile", "Compile a .onnx or .pt2 model to an artifact",
                                 "MODEL", arguments.file, arguments);
  Request &request = arguments.request;

  command->add_option("-o,--output", arguments.output, "The artifact to write")
      ->type_name("OUT.itc")
      ->required();
  command
      ->add_option("--calibration", request.calibration,
                   "Samples of the inputs: .npz, .npy, or a folder of them")
      ->type_name("DATA")
      ->check(CLI::ExistingPath);
  addList(*command, "--max-error", request.maxErrors, "[OUTPUT=]E",
          "The smallest artifact with at most this error");
  command
      ->add_option("--ratio", request.ratio, "The least error with weights this many times smaller")
      ->check(CLI::PositiveNumber);
  command->add_option("--max-size", request.maxSize,
                      "The least error with a file of at most this size, such as 20MB");
  command
      ->add_option("--bits", request.bits, "One width for every layer: 2, 3, 4, 5, 6, 8, 16 or 32")
      ->check(CLI::PositiveNumber);
  addMetric(*command, request);
  addState(*command, request);
  addList(*command, "--layer", request.pins, "GLOB=BITS", "Pin the width of the layers that match");
  command->add_option("--prefer", request.prefer,
                      "speed (the default) spends a little of the budget on it; accuracy does not");
  command->add_option("--plan", request.plan, "Widths or sensitivities of layers, from elsewhere")
      ->type_name("FILE.json");
  command->add_option("--cache", request.cache, "Keep the analyses here, for other budgets")
      ->type_name("DIR");
  command
      ->add_option("--report", arguments.report,
                   "Explain the result in this folder, with a web page")
      ->type_name("DIR");
  addList(*command, "--attach", request.attachments, "FILE",
          "Carry this file in the artifact, such as a tokenizer");
  addList(*command, "--target", request.targets, "TARGET",
          "x86-64 (the default), arm64, host, avx2, avx-vnni or avx512-vnni");
  return command;
}

static CLI::App *addValidate(CLI::App &app, Arguments &arguments) {
  CLI::App *command = addCommand(app, "validate", "Compare an artifact or a model with a model",
                                 "MODEL", arguments.file, arguments);
  command->add_option("OTHER", arguments.other)->required();
  Validation &validation = arguments.validation;
  Gates &gates = validation.gates;
  command->add_option("--report", validation.report, "Compare every tensor too, into this folder")
      ->type_name("DIR");
  command
      ->add_option("--tensor-samples", validation.tensorSamples,
                   "Compare tensors on at most so many samples, evenly spread; 0 means all")
      ->capture_default_str();
  CLI::Option_group *source = command->add_option_group("Inputs");
  source->require_option(1);
  source->add_option("--data", validation.data, "Samples of the inputs")
      ->type_name("DATA")
      ->check(CLI::ExistingPath);
  source->add_flag("--generated")->description("Generate inputs that suit their roles");
  CLI::Option *labelled = command
                              ->add_option("--labels", validation.labels,
                                           "The true class of each row of the first output")
                              ->type_name("FILE.npy");
  addMetric(*command, arguments.request);
  addState(*command, arguments.request);
  CLI::Option_group *limits = command->add_option_group(
      "Gates", "Without any, the artifact's own limits on the error hold");
  addList(*limits, "--max-error", arguments.request.maxErrors, "[OUTPUT=]E", "The most error");
  limits->add_option("--max-abs", gates.maxAbsolute, "The most absolute difference of an element");
  limits->add_option("--max-rel", gates.maxRelative, "The most relative difference of an element");
  limits->add_option("--min-cosine", gates.minCosine, "The least cosine");
  limits->add_option("--min-agreement", gates.minAgreement, "The least share of equal decisions");
  limits
      ->add_option("--max-accuracy-drop", gates.maxAccuracyDrop,
                   "The most accuracy to lose: 0.01 is a point")
      ->needs(labelled);
  return command;
}

static void addInput(CLI::App &command, Arguments &arguments) {
  command.add_option("--input", arguments.input, "A .npz or .npy file, or a folder of them")
      ->type_name("DATA")
      ->required();
  command.add_option("--batch", arguments.batch, "Run so many rows of a free batch axis at a time")
      ->check(CLI::PositiveNumber);
  addState(command, arguments.request);
}

static CLI::App *addRun(CLI::App &app, Arguments &arguments) {
  CLI::App *command = addCommand(app, "run", "Run an artifact on files of inputs", "ARTIFACT",
                                 arguments.file, arguments);
  addInput(*command, arguments);
  command->add_option("-o,--output", arguments.output, "The .npz file, or the folder, to write")
      ->type_name("PATH")
      ->required();
  return command;
}

static CLI::App *addBench(CLI::App &app, Arguments &arguments) {
  CLI::App *command = addCommand(app, "bench", "Time models and artifacts side by side", "FILE",
                                 arguments.files, arguments);
  addInput(*command, arguments);
  command
      ->add_option("--labels", arguments.validation.labels,
                   "The true class of each row of the first output")
      ->type_name("FILE.npy");
  command->add_flag("--profile", arguments.profiles,
                    "Time each kernel, against the processor's peaks");
  return command;
}

/// Prints the messages that a report lists under `key`, and returns whether it has any.
static bool printMessages(const std::string &report, const char *key, const char *kind) {
  auto messages = nlohmann::json::parse(report).value(key, std::vector<std::string>());
  for (const std::string &message : messages)
    std::cerr << "itc: " << kind << ": " << printable(message) << "\n";
  return !messages.empty();
}

static ExitStatus runCommand(int argc, char **argv, Arguments &arguments) {
  CLI::App app("ITC, the information-theoretic compiler", "itc");
  app.set_version_flag("--version", ITC_VERSION);
  app.require_subcommand(1);
  CLI::App *compile = addCompile(app, arguments);
  CLI::App *run = addRun(app, arguments);
  CLI::App *inspect = addCommand(app, "inspect", "Describe an artifact or a model", "FILE",
                                 arguments.file, arguments);
  CLI::App *validate = addValidate(app, arguments);
  CLI::App *bench = addBench(app, arguments);
  for (CLI::App *command : {compile, inspect, validate, bench})
    addImportOptions(*command, arguments.specialization);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError &error) {
    return app.exit(error) == 0 ? Done : BadInput;
  }

  if (*run) {
    std::string summary =
        runArtifact(arguments.file, arguments.input, arguments.output, arguments.batch,
                    arguments.request.state, arguments.request.threads);
    std::cout << (arguments.json ? summary + "\n" : "");
    return Done;
  }
  if (*bench) {
    std::string report =
        benchFiles(arguments.files,
                   {arguments.input, arguments.validation.labels, arguments.request.state,
                    arguments.batch, arguments.request.threads, arguments.profiles},
                   arguments.specialization);
    std::cout << (arguments.json ? report + "\n" : formatBenchmark(report));
    return Done;
  }
  if (*validate) {
    std::string report = validateModel(arguments.file, arguments.other, arguments.validation,
                                       arguments.request, arguments.specialization);
    std::cout << (arguments.json ? report + "\n" : formatValidation(report));
    printMessages(report, "warnings", "warning");
    return printMessages(report, "failures", "failed") ? BudgetUnmet : Done;
  }
  std::string report = *compile ? compileModel(arguments.file, arguments.output, arguments.request,
                                               arguments.specialization, arguments.report)
                                : inspectFile(arguments.file, arguments.specialization);
  std::cout << (arguments.json ? report + "\n" : formatReport(report));
  printMessages(report, "warnings", "warning");
  return Done;
}

// NOLINTNEXTLINE(bugprone-exception-escape): only reporting a failure can still throw.
int main(int argc, char **argv) {
  Arguments arguments;
  try {
    return runCommand(argc, argv, arguments);
  } catch (const std::bad_alloc &) {
    std::cerr << "itc: error: out of memory\n";
    return BadInput;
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
