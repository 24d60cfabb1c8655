//===- Entries.cpp - Validating each entry point of a model ---------------===//

#include "Loading.h"
#include "Validate.h"
#include "itc/Frontend/Import.h"

using namespace itc;
namespace fs = std::filesystem;

/// The file or folder in `whole` that is named after an entry point, or else `whole`.
static Path partFor(const Path &whole, const std::string &entry) {
  for (const char *suffix : {"", ".npz", ".npy", ".itc"})
    if (Path part = whole / (entry + suffix); !whole.empty() && fs::exists(part))
      return part;
  return whole;
}

/// The entry points to compare in turn, or none if the arguments are those of a single one.
static std::vector<std::string> chooseEntries(const Path &model, const Path &other,
                                              const Path &data) {
  std::vector<std::string> entries = listEntries(model);
  bool hasSeveral =
      fs::is_directory(other) || (isModelFile(other) && listEntries(other).size() > 1);
  if (entries.size() < 2 || !hasSeveral)
    return {};
  auto hasOwnData = [&](const std::string &entry) { return partFor(data, entry) != data; };
  if (llvm::any_of(entries, hasOwnData))
    std::erase_if(entries, std::not_fn(hasOwnData));
  // Data that names no entry point is for the default one, if there is one.
  else if (!data.empty() && llvm::is_contained(entries, "model"))
    return {};
  return entries;
}

std::string itc::validateModel(const Path &model, const Path &other, const Validation &validation,
                               const Request &request, const Specialization &specialization) {
  if (!isModelFile(model))
    fail(model.string(), ": expected the reference to be a .onnx or .pt2 model");
  std::optional<ReportFolder> folder;
  if (!validation.report.empty())
    folder.emplace(validation.report);
  const ReportFolder *tensorFolder = folder ? &*folder : nullptr;

  std::vector<std::string> entries;
  if (specialization.entry.empty())
    entries = chooseEntries(model, other, validation.data);
  Json report = entries.empty()
                    ? validateEntry(model, other, validation, request, specialization, tensorFolder)
                    : Json{{"passed", true}, {"failures", Json::array()}};
  for (const std::string &entry : entries) {
    Validation own = validation;
    own.data = partFor(validation.data, entry);
    own.labels = partFor(validation.labels, entry);
    Specialization chosen = specialization;
    chosen.entry = entry;
    const Json section = inContext(cat("entry point '", entry, "'"), [&] {
      return validateEntry(model, partFor(other, entry), own, request, chosen, tensorFolder);
    });
    for (const char *kind : {"failures", "warnings"})
      for (const std::string &message : section.value(kind, std::vector<std::string>()))
        report[kind].push_back(cat(entry, ": ", message));
    report["passed"] = report["failures"].empty();
    if (entry == "model")
      report["outputs"] = section.at("outputs");
    report["entries"][entry] = section;
  }
  if (folder) {
    folder->write("validation.json", report);
    folder->commit();
  }
  return toText(report);
}
