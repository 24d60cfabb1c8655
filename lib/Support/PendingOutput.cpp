//===- PendingOutput.cpp - Outputs that appear whole or not at all --------===//

#include "itc/Support/PendingOutput.h"

#include "itc/Support/Error.h"

#include <random>

using namespace itc;
namespace fs = std::filesystem;

PendingOutput::PendingOutput(const Path &path)
    : destination(fs::weakly_canonical(fs::absolute(path))) {
  if (!destination.has_filename())
    destination = destination.parent_path();
  if (!fs::is_directory(destination.parent_path()))
    fail("cannot write ", path.string(), ": there is no folder ",
         destination.parent_path().string());
  if (fs::is_other(destination))
    fail("cannot write ", path.string(), ": it is neither a regular file nor a folder");
  draft = destination.parent_path() /
          cat(".", destination.filename().string(), ".", std::random_device()());
}

PendingOutput::~PendingOutput() {
  std::error_code ignored;
  fs::remove_all(draft, ignored);
}

void PendingOutput::commit() {
  auto move = [](const Path &from, const Path &to) {
    std::error_code error;
    fs::rename(from, to, error);
    if (error)
      fail("cannot write ", to.string(), ": ", error.message());
  };
  if (!fs::is_directory(draft) || !fs::is_directory(destination)) {
    move(draft, destination);
    return;
  }
  for (const Path &file : std::vector<Path>(fs::directory_iterator(draft), {}))
    move(file, destination / file.filename());
}

void itc::refuseToReplace(const Path &output, const std::vector<Path> &inputs) {
  for (const Path &input : inputs)
    if (std::error_code absent; fs::equivalent(output, input, absent))
      fail("cannot write ", output.string(), ": it is also an input");
}

void itc::writeAtomically(const Path &path, ByteSpan bytes) {
  PendingOutput output(path);
  inContext(path.string(), [&] { sys::writeFile(output.path(), bytes); });
  output.commit();
}
