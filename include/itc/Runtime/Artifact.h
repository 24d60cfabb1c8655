//===- Artifact.h - The .itc file -----------------------------------------===//

#pragma once

#include "itc/Runtime/Executable.h"

namespace itc {

/// Codes a constant without loss. An int8 tensor of rank 2 or more is a layer's
/// integers, with an output channel for each index of its first axis. The result
/// holds the type and shape too, and depends on nothing but the tensor.
Bytes encodeConstant(const Tensor &constant);
Tensor decodeConstant(ByteSpan coded);

/// A file that travels with a model, such as its tokenizer. It stays compressed until it is read.
struct Attachment {
  static Attachment of(std::string name, ByteSpan content);
  Bytes content() const;

  std::string name;
  Bytes coded;
};

/// The bytes of an artifact. `constants` come from `encodeConstant`. `report` is
/// JSON text that the runtime keeps for `itc inspect` and does not read.
Bytes formatArtifact(const Program &program, std::span<const Bytes> constants,
                     std::string_view report, std::span<const Attachment> attachments = {});

/// The checked contents of an artifact. Reading one runs none of its code.
class Artifact {
public:
  static Artifact open(const Path &path);
  /// `bytes` must outlive the artifact, but not what `load` returns.
  static Artifact parse(ByteSpan bytes);

  const Program &program() const { return compiled; }
  const std::vector<Attachment> &attachments() const { return attached; }
  std::string report() const;
  int64_t fileBytes() const { return size; }
  uint64_t checksum() const { return hash; }
  /// Decodes one constant.
  Tensor constant(int64_t index) const;

  /// With a `cacheFolder`, the laid-out weights are mapped from a file there, which the first
  /// load makes. Processes then share them.
  std::unique_ptr<Executable> load(int threads, const Path &cacheFolder = {}) const;

private:
  Artifact(ByteSpan bytes, std::string name);
  ByteSpan unwrap(ByteSpan bytes);
  void readSections(ByteSpan sections);

  /// What messages call the artifact.
  std::string name;
  /// Keeps the spans below alive, if the artifact is a file.
  sys::Mapping file;
  int64_t size;
  uint64_t hash = 0;
  Program compiled;
  std::vector<Attachment> attached;
  std::vector<ByteSpan> constants;
  ByteSpan compressedReport;
};

} // namespace itc
