//===- Archive.h - The entries of a .pt2 file -----------------------------===//

#pragma once

#include "itc/Support/System.h"

#include <map>

struct zip;
struct zip_source;

namespace itc::frontend::torch {

/// A ZIP file in the layout of PyTorch 2.9 and later. Names leave out the one
/// folder that holds everything.
class Archive {
public:
  /// Throws for any other file.
  explicit Archive(sys::Mapping bytes);

  bool contains(const std::string &name) const { return entries.contains(name); }
  std::vector<std::string> listPrograms() const;
  /// The name of the program that `entry` asks for, where empty means the default.
  std::string selectProgram(const std::string &entry) const;

  /// An entry's bytes, checked against its checksum and aligned for any element.
  /// They are part of the mapped file, unless it compresses or misaligns them.
  Tensor read(const std::string &name) const;
  std::string readText(const std::string &name) const;

private:
  void checkLayout() const;

  sys::Mapping file;
  std::shared_ptr<zip> handle;
  /// Belongs to `handle`.
  zip_source *source = nullptr;
  std::map<std::string, uint64_t> entries;
};

} // namespace itc::frontend::torch
