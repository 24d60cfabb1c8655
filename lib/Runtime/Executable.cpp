//===- Executable.cpp - A loaded model ------------------------------------===//

#include "itc/Runtime/Executable.h"

#include "itc/Runtime/Abi.h"
#include "itc/Support/Error.h"

#include <cstdlib>
#include <cstring>
#include <numeric>
#include <set>

using namespace itc;

/// The value of `ITC_ISA`, or an empty string if there is no cap.
static std::string_view instructionSetCap() {
  const char *value = std::getenv("ITC_ISA");
  std::string_view cap = value ? value : "";
  if (!cap.empty() && cap != "avx2" && cap != "avx-vnni" && cap != "avx512-vnni")
    fail("expected ITC_ISA to be avx2, avx-vnni or avx512-vnni, but found '", cap, "'");
  return cap;
}

size_t itc::chooseImage(std::span<const Image> images) {
  std::string_view cap = instructionSetCap();
  auto isUsable = [&](std::string_view feature) {
    bool isCapped = (cap == "avx2" && feature == "avxvnni") ||
                    ((cap == "avx2" || cap == "avx-vnni") && feature.starts_with("avx512"));
    return sys::hasCpuFeature(feature) && !isCapped;
  };
  std::string reasons;
  for (size_t index = 0; index < images.size(); ++index) {
    std::vector<std::string> missing = images[index].features;
    std::erase_if(missing, isUsable);
    if (missing.empty())
      return index;
    reasons += cat("; its code for ", images[index].target, " needs ", commaSeparated(missing));
  }
  fail("the model has no code for this processor", cap.empty() ? "" : " under ITC_ISA=", cap,
       reasons);
}

Executable::Executable(Program program, int threads)
    : compiled(std::move(program)), chosenImage(chooseImage(compiled.images)),
      code(sys::mapCode(image().code)), residents(image().residents.size()),
      residentSizes(residents.size()), keptTensors(residents.size()), pool(threads) {}

Executable::Executable(Program program, MappedResidents mapped, int threads)
    : Executable(std::move(program), threads) {
  cacheFile = std::move(mapped.file);
  for (size_t index = 0; index < residents.size(); ++index) {
    residents[index] = const_cast<std::byte *>(mapped.residents[index].data());
    residentSizes[index] = mapped.residents[index].size();
  }
}

Executable::Executable(Program program, const ConstantSource &constants, int threads)
    : Executable(std::move(program), threads) {
  std::set<int64_t> distinct;
  for (const Resident &resident : image().residents)
    distinct.insert(resident.constant);
  // Each thread holds one plain constant at a time.
  std::vector<int64_t> used(distinct.begin(), distinct.end());
  pool.forEach(std::ssize(used),
               [&](int64_t index) { layOut(used[index], constants(used[index])); });
}

int64_t Executable::residentBytes() const {
  return static_cast<int64_t>(std::reduce(residentSizes.begin(), residentSizes.end(), code.size));
}

std::vector<ByteSpan> Executable::residentContents() const {
  std::vector<ByteSpan> contents(residents.size());
  for (size_t index = 0; index < residents.size(); ++index)
    contents[index] = {static_cast<const std::byte *>(residents[index]), residentSizes[index]};
  return contents;
}

void Executable::replaceConstant(int64_t index, const Tensor &value) {
  sys::FlushSubnormals flush;
  layOut(index, value);
}

void Executable::dispatch(int64_t function, const void *first, void *second) const {
  reinterpret_cast<abi::Dispatcher>(code.data.get())(function, first, second);
}

/// Whether code can read `value` where it is, and a copy would be costly.
static bool isWorthKeeping(const Tensor &value) {
  constexpr size_t largeBytes = size_t(4) << 20;
  return value.bytes().size() >= largeBytes &&
         reinterpret_cast<uintptr_t>(value.data()) % abi::bufferAlignment == 0;
}

void Executable::layOut(int64_t constant, const Tensor &value) {
  for (size_t index = 0; index < residents.size(); ++index) {
    const Resident &resident = image().residents[index];
    if (resident.constant != constant)
      continue;
    void *&address = residents[index];
    Tensor &kept = keptTensors[index];
    bool hasOwnMemory = address && address != kept.data();
    residentSizes[index] = resident.pack ? resident.bytes : value.bytes().size();

    if (resident.pack) {
      address =
          hasOwnMemory ? std::memset(address, 0, resident.bytes) : memory.allocate(resident.bytes);
      dispatch(*resident.pack, value.data(), address);
    } else if (!hasOwnMemory && isWorthKeeping(value)) {
      kept = value;
      address = kept.data();
    } else {
      if (!hasOwnMemory)
        address = memory.allocate(value.bytes().size());
      std::ranges::copy(value.bytes(), static_cast<std::byte *>(address));
      kept = {};
    }
  }
}
