//===- ResidentMemory.cpp - Where a loaded model's constants live ---------===//

#include "itc/Runtime/ResidentMemory.h"

#include "itc/Runtime/Abi.h"

using namespace itc;

void *ResidentMemory::allocate(size_t size) {
  // Pages that are never touched cost only addresses.
  constexpr size_t slabBytes = size_t(32) << 20;
  constexpr size_t line = abi::bufferAlignment;
  size_t padded = (size + 2 * line - 1) / line * line;

  std::scoped_lock lock(mutex);
  total += size;
  if (slabs.empty() || padded > slabs.back().size - used) {
    slabs.push_back(sys::allocate(std::max(padded, slabBytes)));
    used = 0;
  }
  used += padded;
  return slabs.back().data.get() + used - padded;
}
