//===- ResidentMemory.cpp - Where a loaded model's constants live ---------===//

#include "itc/Runtime/ResidentMemory.h"

#include "itc/Runtime/Abi.h"

using namespace itc;

size_t ResidentMemory::padded(size_t size) {
  constexpr size_t line = abi::bufferAlignment;
  return (size + 2 * line - 1) / line * line;
}

void *ResidentMemory::allocate(size_t size) {
  // Pages that are never touched cost only addresses.
  constexpr size_t slabBytes = size_t(32) << 20;
  size_t room = padded(size);

  std::scoped_lock lock(mutex);
  if (slabs.empty() || room > slabs.back().size - used) {
    slabs.push_back(sys::allocate(std::max(room, slabBytes)));
    used = 0;
  }
  used += room;
  return slabs.back().data.get() + used - room;
}
