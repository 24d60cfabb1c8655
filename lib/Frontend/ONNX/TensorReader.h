//===- TensorReader.h - Decodes ONNX's tensors ----------------------------===//

#pragma once

#include "itc/Support/System.h"

#include "onnx/onnx-ml.pb.h"

#include <map>

namespace itc::frontend::onnx {

/// Throws for a `TensorProto::DataType` that ITC lacks. bfloat16 is taken as float32.
ElementType toElementType(int64_t dataType);

/// Throws, saying that `bytes` are not `subject`, if they do not parse.
void parseMessage(google::protobuf::MessageLite &message, ByteSpan bytes, const char *subject);

/// Decodes the tensors of one model, without copying those that are stored raw.
class TensorReader {
public:
  /// `folder` is the one that holds the model.
  explicit TensorReader(Path folder) : folder(std::move(folder)) {}

  /// Takes the data out of `proto`.
  Tensor read(::onnx::TensorProto &proto);

  /// Those that have been read so far.
  std::vector<Path> externalFiles() const;

private:
  Tensor readExternal(const ::onnx::TensorProto &proto, ElementType type, const Extents &shape);
  const sys::Mapping &open(const Path &location);

  Path folder;
  std::map<Path, sys::Mapping> files;
};

} // namespace itc::frontend::onnx
