//===- ArtifactFuzzer.cpp - The container, the program and the weights ----===//

#include "../../lib/Runtime/ByteStream.h"
#include "../../lib/Runtime/Checksum.h"
#include "../../lib/Runtime/ProgramFormat.h"
#include "Fuzzing.h"
#include "itc/Runtime/Artifact.h"

using namespace itc;

/// The input lacks its checksum, which no mutation would get right. No code of it runs.
static void readContainer(ByteSpan bytes) {
  ByteWriter file;
  file.raw(bytes);
  file.fixed(checksumOf(bytes));
  Artifact artifact = Artifact::parse(file.bytes());
  artifact.report();
  for (const Attachment &attachment : artifact.attachments())
    attachment.content();
  artifact.constant(0);
}

/// Whatever decodes must code again, and come back the same.
static void readConstant(ByteSpan bytes) {
  constexpr int64_t mostRecoded = 1 << 14;
  Tensor constant = decodeConstant(bytes);
  if (constant.size() <= mostRecoded &&
      !std::ranges::equal(decodeConstant(encodeConstant(constant)).bytes(), constant.bytes()))
    std::abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  ByteSpan bytes = std::as_bytes(std::span(data, size));
  fuzz::mayRefuse([&] { readContainer(bytes); });
  fuzz::mayRefuse([&] { parseProgram(bytes); });
  fuzz::mayRefuse([&] { readConstant(bytes); });
  return 0;
}
