//===- TensorReader.cpp - Decodes ONNX's tensors --------------------------===//

#include "TensorReader.h"

#include "itc/Frontend/ONNX.h"
#include "itc/Support/Error.h"

#include <bit>
#include <climits>

using ::onnx::TensorProto;

namespace itc::frontend::onnx {

ElementType toElementType(int64_t dataType) {
  static const std::map<int64_t, ElementType> types{
      {TensorProto::BOOL, ElementType::Bool},   {TensorProto::INT8, ElementType::I8},
      {TensorProto::UINT8, ElementType::U8},    {TensorProto::INT16, ElementType::I16},
      {TensorProto::UINT16, ElementType::U16},  {TensorProto::INT32, ElementType::I32},
      {TensorProto::UINT32, ElementType::U32},  {TensorProto::INT64, ElementType::I64},
      {TensorProto::UINT64, ElementType::U64},  {TensorProto::FLOAT16, ElementType::F16},
      {TensorProto::FLOAT, ElementType::F32},   {TensorProto::DOUBLE, ElementType::F64},
      {TensorProto::BFLOAT16, ElementType::F32}};
  if (auto entry = types.find(dataType); entry != types.end())
    return entry->second;
  bool isKnown = std::in_range<int>(dataType) && TensorProto::DataType_IsValid(int(dataType));
  fail("the element type ",
       isKnown ? TensorProto::DataType_Name(TensorProto::DataType(dataType)) : cat(dataType),
       " is not supported");
}

void parseMessage(google::protobuf::MessageLite &message, ByteSpan bytes, const char *subject) {
  if (bytes.empty())
    fail("expected ", subject, ", but the file is empty");
  if (bytes.size() > INT_MAX)
    fail("expected ", subject, " of less than 2 GiB, but found ", bytes.size(), " bytes");
  // Past protobuf's own limit, a model that is nested too deeply would pass for a damaged one.
  constexpr int deepest = 1000;
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const uint8_t *>(bytes.data()),
                                                static_cast<int>(bytes.size()));
  stream.SetRecursionLimit(deepest);
  if (!message.ParseFromCodedStream(&stream) || !stream.ConsumedEntireMessage())
    fail("expected ", subject, ", but the file is cut short, damaged or of another kind");
}

/// A tensor over `bytes`, which `owner` keeps alive; or a copy where they are misaligned.
static Tensor adopt(ElementType type, const Extents &shape, ByteSpan bytes,
                    const std::shared_ptr<const void> &owner) {
  // A Boolean in a file may be any byte.
  if (type == ElementType::Bool)
    return adopt(ElementType::U8, shape, bytes, owner).cast(type);
  bool isAligned = reinterpret_cast<uintptr_t>(bytes.data()) % byteWidth(type) == 0;
  if (!isAligned || bytes.empty() || std::ssize(bytes) != elementCount(shape) * byteWidth(type))
    return Tensor::fromBytes(type, shape, bytes);
  return {type, shape, bytes.data(), owner};
}

static Tensor readTypedField(const TensorProto &proto, ElementType type, const Extents &shape) {
  auto from = [&](ElementType stored, const auto &values) {
    if (values.size() != elementCount(shape))
      fail("the shape ", bracketed(shape), " needs ", elementCount(shape), " elements, but found ",
           values.size());
    return Tensor::fromValues(stored, shape, values);
  };
  switch (type) {
  case ElementType::F16:
    return Tensor::fromBytes(type, shape, from(ElementType::U16, proto.int32_data()).bytes());
  case ElementType::F32:
    return from(type, proto.float_data());
  case ElementType::F64:
    return from(type, proto.double_data());
  case ElementType::I64:
    return from(type, proto.int64_data());
  case ElementType::U32:
  case ElementType::U64:
    return from(type, proto.uint64_data());
  default:
    return from(type, proto.int32_data());
  }
}

/// A bfloat16 is the upper half of a float32.
static Tensor widenBFloats(const Tensor &halves) {
  Tensor floats = Tensor::uninitialized(ElementType::F32, halves.shape());
  std::ranges::transform(halves.values<uint16_t>(), floats.values<float>().begin(),
                         [](uint32_t half) { return std::bit_cast<float>(half << 16); });
  return floats;
}

Tensor TensorReader::read(TensorProto &proto) {
  if (proto.data_type() == TensorProto::BFLOAT16) {
    proto.set_data_type(TensorProto::UINT16);
    return widenBFloats(read(proto));
  }
  // Leaves nothing behind, so that the model's memory goes as its tensors are read.
  TensorProto taken = std::move(proto);
  ElementType type = toElementType(taken.data_type());
  Extents shape(taken.dims().begin(), taken.dims().end());
  if (taken.data_location() == TensorProto::EXTERNAL)
    return readExternal(taken, type, shape);
  if (!taken.has_raw_data())
    return readTypedField(taken, type, shape);
  std::shared_ptr<std::string> raw(taken.release_raw_data());
  return adopt(type, shape, std::as_bytes(std::span(*raw)), raw);
}

const sys::Mapping &TensorReader::open(const Path &location) {
  Path path = location.lexically_normal();
  if (path.empty() || path.is_absolute() || *path.begin() == "..")
    fail("expected external data under the model's folder, but found the location '",
         location.string(), "'");
  if (!files.contains(path))
    files[path] = sys::mapFile(folder / path);
  return files[path];
}

std::vector<Path> TensorReader::externalFiles() const {
  std::vector<Path> paths;
  for (const Path &path : llvm::make_first_range(files))
    paths.push_back(folder / path);
  return paths;
}

static uint64_t parseByteCount(llvm::StringRef text) {
  uint64_t count = 0;
  if (text.getAsInteger(10, count))
    fail("expected a number of bytes of external data, but found '", text.str(), "'");
  return count;
}

Tensor TensorReader::readExternal(const TensorProto &proto, ElementType type,
                                  const Extents &shape) {
  std::string location;
  uint64_t offset = 0, length = elementCount(shape) * byteWidth(type);
  for (const auto &entry : proto.external_data()) {
    if (entry.key() == "location")
      location = entry.value();
    else if (entry.key() == "offset")
      offset = parseByteCount(entry.value());
    else if (entry.key() == "length")
      length = parseByteCount(entry.value());
  }
  const sys::Mapping &file = open(location);
  if (offset > file.size || length > file.size - offset)
    fail("expected ", length, " bytes at offset ", offset, " of ", location, ", but the file has ",
         file.size);
  return adopt(type, shape, file.bytes().subspan(offset, length), file.data);
}

Tensor readTensorFile(const Path &file) {
  sys::Mapping mapping = sys::mapFile(file);
  return inContext(file.string(), [&] {
    TensorProto proto;
    parseMessage(proto, mapping.bytes(), "an ONNX tensor");
    return TensorReader(file.parent_path()).read(proto);
  });
}

} // namespace itc::frontend::onnx
