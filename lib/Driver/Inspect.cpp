//===- Inspect.cpp - Describing artifacts and models ----------------------===//

#include "Inspect.h"

#include "Loading.h"
#include "itc/Codegen/ArtifactWriter.h"
#include "itc/Driver/Driver.h"
#include "itc/Frontend/Import.h"
#include "itc/Support/Error.h"

using namespace itc;

Json itc::reportOf(const Artifact &artifact) {
  Json report = Json::parse(artifact.report());
  report.erase("storage");
  report["artifact_bytes"] = artifact.fileBytes();
  for (const Image &image : artifact.program().images)
    report["targets"].push_back(image.target);
  report["attachments"] = Json::array();
  for (const Attachment &attachment : artifact.attachments())
    report["attachments"].push_back({{"name", attachment.name},
                                     {"bytes", attachment.content().size()},
                                     {"stored_bytes", attachment.coded.size()}});
  return report;
}

static Json describe(const Survey &survey) {
  auto named = [](const std::vector<std::string> &names) {
    Json list = Json::array();
    for (const std::string &name : names)
      list.push_back({{"name", name}});
    return list;
  };
  Json report{{"parameters", survey.parameters},
              {"inputs", named(survey.inputs)},
              {"outputs", named(survey.outputs)}};
  for (const auto &[name, node] : survey.unsupported)
    report["unsupported"].push_back({{"operator", name}, {"node", node}});
  return report;
}

std::vector<std::string> itc::listInputs(const Path &file, const std::string &entry) {
  if (isModelFile(file))
    return surveyModel(*createContext(), file, entry).inputs;
  std::vector<std::string> names;
  std::ranges::transform(Artifact::open(file).program().entryPoints.front().inputs,
                         std::back_inserter(names), &TensorSpec::name);
  return names;
}

std::string itc::inspectFile(const Path &file, const Specialization &specialization) {
  if (!isModelFile(file))
    return toText(reportOf(Artifact::open(file)));
  try {
    return codegen::describeModel(*ImportedModel(file, specialization).module);
  } catch (const Error &) {
    Survey survey = surveyModel(*createContext(), file, specialization.entry);
    if (survey.unsupported.empty())
      throw;
    return toText(describe(survey));
  }
}
