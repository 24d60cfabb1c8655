//===- Artifact.h - The .itc file -----------------------------------------===//

#pragma once

#include "itc/Runtime/Executable.h"

namespace itc {

/// Codes a constant without loss. An int8 tensor of rank 2 or more is a layer's
/// integers, with an output channel for each index of its first axis. The result
/// holds the type and shape too, and depends on nothing but the tensor.
Bytes encodeConstant(const Tensor &constant);
Tensor decodeConstant(ByteSpan coded);

/// The bytes of an artifact. `constants` come from `encodeConstant`. `report` is
/// JSON text that the runtime keeps for `itc inspect` and does not read.
Bytes formatArtifact(const Program &program, std::span<const Bytes> constants,
                     std::string_view report);

/// The checked contents of an artifact. Reading one runs none of its code.
class Artifact {
public:
  static Artifact open(const Path &path);
  /// `bytes` must outlive the artifact, but not what `load` returns.
  static Artifact parse(ByteSpan bytes);

  const Program &program() const;
  std::string report() const;
  int64_t fileBytes() const;
  /// Decodes one constant.
  Tensor constant(int64_t index) const;

  std::unique_ptr<Executable> load(int threads) const;

private:
  Artifact(ByteSpan bytes, std::string name);
  void readSections(ByteSpan sections);

  /// What messages call the artifact.
  std::string name;
  /// Keeps the spans below alive, if the artifact is a file.
  sys::Mapping file;
  int64_t size;
  Program compiled;
  std::vector<ByteSpan> constants;
  ByteSpan compressedReport;
};

} // namespace itc
