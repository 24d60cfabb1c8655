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
