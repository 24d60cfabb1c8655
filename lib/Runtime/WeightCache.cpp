//===- WeightCache.cpp - Laid-out weights, in a file that processes share -===//
//
// The file holds each resident, padded as the code expects, then the size of each as a `u64`,
// and then a checksum. That is seeded by the file's name, so no other model's file passes.
//
//===----------------------------------------------------------------------===//

#include "WeightCache.h"

#include "ByteStream.h"
#include "Checksum.h"
#include "itc/Support/PendingOutput.h"

using namespace itc;

static uint64_t checksumOf(ByteSpan content, const Path &file) {
  return checksumOf(content, checksumOf(asBytes(file.filename().native())));
}

static void writeResidents(const Path &file, std::span<const ByteSpan> residents) {
  ByteWriter out;
  for (ByteSpan resident : residents) {
    out.raw(resident);
    out.raw(Bytes(ResidentMemory::padded(resident.size()) - resident.size()));
  }
  for (ByteSpan resident : residents)
    out.fixed<uint64_t>(resident.size());
  out.fixed(checksumOf(out.bytes(), file));
  if (std::error_code error;
      !std::filesystem::create_directories(file.parent_path(), error) && error)
    fail("cannot make the folder ", file.parent_path().string(), ": ", error.message());
  writeAtomically(file, out.bytes());
}

static Executable::MappedResidents mapResidents(const Path &file, size_t count) {
  Executable::MappedResidents mapped{sys::mapFile(file)};
  ByteReader whole(mapped.file.bytes());
  ByteSpan content = whole.raw(mapped.file.size - sizeof(uint64_t));
  expectIntact(whole.fixed<uint64_t>() == checksumOf(content, file),
               "the cached weights do not match their checksum");
  ByteReader sizes(content);
  ByteReader in(sizes.raw(content.size() - count * sizeof(uint64_t)));
  while (mapped.residents.size() < count) {
    auto size = sizes.fixed<uint64_t>();
    mapped.residents.push_back(in.raw(size));
    in.raw(ResidentMemory::padded(size) - size);
  }
  return mapped;
}

std::unique_ptr<Executable> itc::loadThroughCache(const Artifact &artifact, int threads,
                                                  const Path &folder) {
  const Program &program = artifact.program();
  size_t image = chooseImage(program.images), count = program.images[image].residents.size();
  Path file = folder / cat(std::hex, artifact.checksum(), "-", image, ".weights");
  Executable::MappedResidents mapped;
  try {
    mapped = mapResidents(file, count);
  } catch (const Error &) {
    writeResidents(file, artifact.load(threads)->residentContents());
    mapped = mapResidents(file, count);
  }
  return std::make_unique<Executable>(program, std::move(mapped), threads);
}
