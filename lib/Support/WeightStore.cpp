//===- WeightStore.cpp - Large constants, named by their content ----------===//

#include "itc/Support/WeightStore.h"

#include "itc/Support/Error.h"
#include "itc/Support/PendingOutput.h"

#include <iomanip>
#include <xxhash.h>

using namespace itc;

std::string itc::contentName(ByteSpan bytes) {
  XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return cat(std::hex, std::setfill('0'), std::setw(16), hash.high64, std::setw(16), hash.low64);
}

std::string WeightStore::add(const Tensor &tensor) {
  std::string name = contentName(tensor.bytes());
  std::scoped_lock lock(mutex);
  tensors.try_emplace(name, tensor);
  return name;
}

Tensor WeightStore::get(const std::string &name, ElementType type, const Extents &shape) {
  std::scoped_lock lock(mutex);
  if (!tensors.contains(name)) {
    if (folder.empty())
      fail("the weight ", name, " is in no store: the module names no folder of weights");
    sys::Mapping file = sys::mapFile(folder / name);
    if (contentName(file.bytes()) != name)
      fail((folder / name).string(), " is damaged: its content does not match its name");
    tensors[name] =
        Tensor(ElementType::U8, {static_cast<int64_t>(file.size)}, file.data.get(), file.data);
  }
  auto stored = std::make_shared<Tensor>(tensors[name]);
  Tensor result(type, shape, stored->data(), stored);
  if (result.bytes().size() != stored->bytes().size())
    fail("the weight ", name, " has ", stored->bytes().size(), " bytes, but ", type,
         bracketed(shape), " needs ", result.bytes().size());
  return result;
}

void WeightStore::retain(const std::set<std::string> &names) {
  std::scoped_lock lock(mutex);
  std::erase_if(tensors, [&](const auto &entry) { return !names.contains(entry.first); });
}

void WeightStore::save(const std::set<std::string> &names) {
  std::scoped_lock lock(mutex);
  PendingOutput output(folder);
  std::filesystem::create_directory(output.path());
  for (const auto &[name, tensor] : tensors)
    if (names.contains(name) && !std::filesystem::exists(folder / name))
      sys::writeFile(output.path() / name, tensor.bytes());
  output.commit();
}
