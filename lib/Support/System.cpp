//===- System.cpp - Linux -------------------------------------------------===//

#include "itc/Support/System.h"

#include "itc/Support/Error.h"

#include <atomic>
#include <cstring>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace itc;

namespace {
class OpenFile {
public:
  OpenFile(const Path &path, int flags)
      : descriptor(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {}
  ~OpenFile() {
    if (descriptor >= 0)
      ::close(descriptor);
  }
  OpenFile(const OpenFile &) = delete;
  OpenFile &operator=(const OpenFile &) = delete;

  const int descriptor;
};
} // namespace

[[noreturn]] static void failOn(const char *action, const Path &path) {
  const char *reason = std::strerror(errno);
  fail("cannot ", action, " ", path.string(), ": ", reason);
}

static sys::Mapping own(void *address, size_t size) {
  return {{static_cast<std::byte *>(address), [size](std::byte *pages) { ::munmap(pages, size); }},
          size};
}

sys::Mapping sys::allocate(size_t size) {
  constexpr size_t hugePage = size_t(2) << 20;
  bool huge = size >= hugePage / 4;
  // Room to start and end on the border of a huge page.
  size_t reserved = huge ? size + 2 * hugePage : size + 1;
  void *address =
      ::mmap(nullptr, reserved, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address == MAP_FAILED)
    throw std::bad_alloc();
  Mapping pages = own(address, reserved);
  if (huge) {
    ::madvise(address, reserved, MADV_HUGEPAGE);
    std::align(hugePage, size, address, reserved);
  }
  return {{pages.data, static_cast<std::byte *>(address)}, size};
}

sys::Mapping sys::mapFile(const Path &path) {
  OpenFile file(path, O_RDONLY | O_NONBLOCK);
  struct stat status{};
  if (file.descriptor < 0 || ::fstat(file.descriptor, &status) != 0)
    failOn("read", path);
  if (!S_ISREG(status.st_mode))
    fail("cannot read ", path.string(), ": it is not a regular file");
  if (status.st_size == 0)
    return {};
  void *address = ::mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file.descriptor, 0);
  if (address == MAP_FAILED)
    failOn("read", path);
  return own(address, status.st_size);
}

sys::Mapping sys::mapCode(ByteSpan code) {
  Mapping pages = allocate(code.size());
  std::ranges::copy(code, pages.data.get());
  auto *start = reinterpret_cast<char *>(pages.data.get());
  __builtin___clear_cache(start, start + pages.size);
  if (::mprotect(pages.data.get(), pages.size, PROT_READ | PROT_EXEC) != 0)
    fail("the system does not let the model's code run: ", std::strerror(errno));
  return pages;
}

void sys::writeFile(const Path &path, ByteSpan bytes) {
  OpenFile file(path, O_WRONLY | O_CREAT | O_TRUNC);
  if (file.descriptor < 0)
    failOn("write", path);
  while (!bytes.empty()) {
    ssize_t written = ::write(file.descriptor, bytes.data(), bytes.size());
    if (written < 0)
      failOn("write", path);
    bytes = bytes.subspan(written);
  }
  if (::fdatasync(file.descriptor) != 0)
    failOn("write", path);
}

int sys::availableCores() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0
             ? std::min(CPU_COUNT(&cores), coresInQuota("/"))
             : 1;
}

uint64_t sys::forkGeneration() {
  static std::atomic<uint64_t> generation = 0;
  [[maybe_unused]] static const int registered =
      ::pthread_atfork(nullptr, nullptr, [] { ++generation; });
  return generation.load(std::memory_order_relaxed);
}

bool sys::standardErrorIsTerminal() { return ::isatty(STDERR_FILENO) != 0; }
