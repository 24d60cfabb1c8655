//===- Arena.h - The scratch memory of one thread's calls -----------------===//

#pragma once

#include "itc/Support/System.h"

namespace itc {

/// Keeps its pages from call to call, since fresh ones are slow, but not those of a call that
/// was far larger than the usual.
class Arena {
public:
  /// Memory for one call, aligned and padded as `abi::bufferAlignment` says.
  void *reserve(int64_t bytes);
  /// Ends a call.
  void release();
  int64_t size() const { return static_cast<int64_t>(pages.size); }
  /// The most bytes that any call has needed.
  int64_t peak() const { return static_cast<int64_t>(mostNeeded); }

  /// A call that needs more bytes than this fails.
  size_t limit = SIZE_MAX;

private:
  sys::Mapping pages;
  size_t mostNeeded = 0;
};

} // namespace itc
