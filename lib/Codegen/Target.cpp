//===- Target.cpp - The table of instruction sets -------------------------===//

#include "itc/Codegen/Target.h"

#include "itc/Support/Error.h"
#include "itc/Support/System.h"

using namespace itc;
using namespace itc::codegen;

bool Target::runsHere() const { return std::ranges::all_of(features, sys::hasCpuFeature); }

/// Within an architecture, from the fastest down. The last row is the least that the compiler
/// runs on.
static std::vector<Target> targetTable() {
  return {
      {.name = "arm64",
       .architecture = Architecture::Arm,
       .features = {"dotprod"},
       .lanes = 4,
       .registers = 32,
       .hasMasks = false,
       .dot = DotKind::SignedQuads},
      {.name = "avx512-vnni",
       .features = {"avx2", "fma", "f16c", "bmi2", "avx512f", "avx512bw", "avx512dq", "avx512vl",
                    "avx512vnni"},
       .lanes = 16,
       .registers = 32,
       .hasMasks = true,
       .dot = DotKind::Quads},
      {.name = "avx-vnni",
       .features = {"avx2", "fma", "f16c", "bmi2", "avxvnni"},
       .lanes = 8,
       .registers = 16,
       .hasMasks = false,
       .dot = DotKind::Quads},
      {.name = "avx2",
       .features = {"avx2", "fma", "f16c", "bmi2"},
       .lanes = 8,
       .registers = 16,
       .hasMasks = false,
       .dot = DotKind::SaturatingPairs},
  };
}

std::vector<Target> codegen::selectTargets(const std::vector<std::string> &names) {
  std::vector<Target> table = targetTable();
  auto host = std::ranges::find_if(table, &Target::runsHere);
  auto wanted = [&](const std::string &name) { return std::ranges::contains(names, name); };
  if (wanted("host") && host == table.end())
    fail("this processor lacks one of ", commaSeparated(table.back().features));

  std::vector<std::string> known{"x86-64", "host"};
  std::vector<Target> chosen;
  for (Target row : table) {
    known.insert(known.end(), {row.name, "emulated-" + row.name});
    bool inFamily = row.architecture == Architecture::X86 && (names.empty() || wanted("x86-64"));
    if (wanted(row.name) || inFamily || (wanted("host") && row.name == host->name)) {
      chosen.push_back(row);
    } else if (wanted("emulated-" + row.name)) {
      row.emulated = true;
      row.architecture = table.back().architecture;
      row.features = table.back().features;
      chosen.push_back(row);
    }
  }
  for (const std::string &name : names)
    if (!std::ranges::contains(known, name))
      fail("expected one of the targets ", commaSeparated(known), ", but found '", name, "'");
  return chosen;
}

bool codegen::anyRunsHere(const std::vector<std::string> &names) {
  return std::ranges::any_of(selectTargets(names), &Target::runsHere);
}
