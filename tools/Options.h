//===- Options.h - The flags that several programs take -------------------===//

#pragma once

#include "itc/Frontend/Specialization.h"

#include <CLI/CLI.hpp>

namespace itc {

/// A flag that takes one value, and may be repeated.
inline void addList(CLI::App &command, const char *name, std::vector<std::string> &values,
                    const char *type, const char *help) {
  command.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

inline CLI::App *addImportOptions(CLI::App &command, Specialization &changes) {
  CLI::App *group = command.add_option_group("Import");
  addList(*group, "--shape", changes.shapes, "INPUT=1x576", "Fix an input's free dimensions");
  addList(*group, "--fix", changes.values, "INPUT=VALUE", "Replace an input by a constant");
  group->add_option("--entry", changes.entry, "Which program of a .pt2 to take")->type_name("NAME");
  CLI::Option *keep =
      group
          ->add_option("--keep-tokens", changes.keepTokens, "Keep only these ids of the vocabulary")
          ->type_name("FILE")
          ->check(CLI::ExistingFile);
  CLI::Option *unknown =
      group
          ->add_option("--unknown-token", changes.unknownToken, "The id that stands for the others")
          ->type_name("ID");
  keep->needs(unknown->needs(keep));
  CLI::Option *pool = group->add_option("--pool", changes.pool, "Give one vector for each sequence")
                          ->check(CLI::IsMember({"mean", "first", "last"}));
  group->add_flag("--normalize", changes.normalize, "Scale that vector to length 1")->needs(pool);
  return group;
}

} // namespace itc
