//===- WeightStore.h - Large constants, named by their content ------------===//

#pragma once

#include "itc/Support/System.h"

#include <map>
#include <mutex>
#include <set>

namespace itc {

/// A 128-bit hash of `bytes`, in hexadecimal.
std::string contentName(ByteSpan bytes);

/// Holds the bytes of constants that are too large to live in the IR. On disk a
/// store is a folder with one file for each name. Thread-safe.
class WeightStore {
public:
  /// Keeps `tensor` and returns its name.
  std::string add(const Tensor &tensor);
  /// Looks in memory, then maps the file in the store's folder.
  Tensor get(const std::string &name, ElementType type, const Extents &shape);
  /// Frees all but the named tensors.
  void retain(const std::set<std::string> &names);

  void setFolder(const Path &path) { folder = path; }
  const Path &getFolder() const { return folder; }
  /// Writes those of the named tensors that the folder lacks.
  void save(const std::set<std::string> &names);

private:
  std::mutex mutex;
  std::map<std::string, Tensor> tensors;
  Path folder;
};

} // namespace itc
