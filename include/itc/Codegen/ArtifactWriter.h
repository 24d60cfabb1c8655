//===- ArtifactWriter.h - A compiled model as a file, with its report -----===//

#pragma once

#include "itc/Codegen/Backend.h"
#include "itc/Runtime/Artifact.h"

namespace itc::codegen {

struct WrittenArtifact {
  Bytes bytes;
  /// The model's constants at 4 bytes a number, and what they take in the file.
  int64_t originalBytes = 0, weightBytes = 0;
};

/// Codes the constants of `model`, which was compiled from `module`, and describes its layers.
/// The bytes depend on nothing that the module's text leaves out.
WrittenArtifact writeArtifact(mlir::ModuleOp module, const CompiledModel &model, ThreadPool &pool,
                              std::span<const Attachment> attachments = {});

/// Reads and compresses files. Throws if two have one name.
std::vector<Attachment> readAttachments(std::span<const std::string> files);

/// The report of a model that has no artifact yet, as JSON text.
std::string describeModel(mlir::ModuleOp module);

/// The module's attribute that says which compiler and which flags have compressed it.
inline constexpr llvm::StringLiteral madeWithAttrName = "mir.made_with";

/// The value of `mir.original_bytes`, or 0.
int64_t originalBytesOf(mlir::ModuleOp module);

struct OutputError {
  std::string output, metric;
  double limit, value;
  bool isStrict;
};

/// Keeps measured errors in the module, as `mir.error`, for its report. `data` says what
/// they were measured on.
void recordErrors(mlir::ModuleOp module, llvm::ArrayRef<OutputError> outputs, llvm::StringRef data,
                  int64_t samples, int64_t blends);

} // namespace itc::codegen
