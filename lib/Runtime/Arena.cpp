//===- Arena.cpp - The scratch memory of one thread's calls ---------------===//

#include "itc/Runtime/Arena.h"

#include "itc/Runtime/Abi.h"
#include "itc/Support/Error.h"

using namespace itc;

/// Up to the first size pages are always kept, and beyond the second never.
static constexpr size_t smallBytes = size_t(32) << 20, hugeBytes = size_t(256) << 20;

void *Arena::reserve(int64_t bytes) {
  if (bytes < 0)
    fail("the inputs are too large: the size of their scratch memory overflows");
  size_t needed = static_cast<size_t>(bytes) + abi::bufferAlignment;
  if (needed > limit)
    fail("these inputs need ", needed, " bytes of scratch memory, but the limit is ", limit);
  mostNeeded = std::max(mostNeeded, needed);
  if (pages.size > limit || pages.size > std::max(smallBytes, 4 * needed))
    pages = {};
  if (needed > pages.size) {
    // Inputs that grow by a little each call must not map new pages each call.
    size_t size = std::max(needed, std::min({pages.size + pages.size / 2, hugeBytes, limit}));
    pages = {};
    pages = sys::allocate(size);
  }
  return pages.data.get();
}

void Arena::release() {
  if (pages.size > hugeBytes)
    pages = {};
}
