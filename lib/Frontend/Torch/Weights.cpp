//===- Weights.cpp - Decodes the tensors of an archive --------------------===//

#include "Program.h"

#include "itc/Support/Error.h"

namespace itc::frontend::torch {

bool TensorRecord::isBFloat16() const { return scalarType == 13; }

ElementType TensorRecord::type() const {
  using enum ElementType;
  // The numbers are the schema's own: neither c10's nor ONNX's.
  static const std::map<int64_t, ElementType> types{
      {1, U8},  {2, I8},    {3, I16},  {4, I32},  {5, I64},  {6, F16}, {7, F32},
      {8, F64}, {12, Bool}, {13, F32}, {28, U16}, {34, U32}, {35, U64}};
  if (!isStrided)
    fail("sparse tensors are not supported");
  if (auto found = types.find(scalarType); found != types.end())
    return found->second;
  if (scalarType >= 9 && scalarType <= 11)
    fail("complex tensors are not supported");
  if (scalarType >= 29 && scalarType <= 33)
    fail("8-bit floats are not supported");
  fail("the element type ", scalarType, " is not supported");
}

std::string refusalToChange(const std::string &name) {
  return cat("the model changes '", name, "', but state between calls is not supported");
}

static Tensor widenBFloat16(const Tensor &halves) {
  Tensor floats = Tensor::uninitialized(ElementType::F32, halves.shape());
  std::ranges::transform(halves.values<uint16_t>(), floats.values<uint32_t>().begin(),
                         [](uint32_t half) { return half << 16; });
  return floats;
}

/// Throws unless every element of a view that has some lies among `available`.
static void checkBounds(const Extents &shape, const Extents &strides, int64_t offset,
                        int64_t available) {
  if (available == 0)
    fail("its elements were not saved, as happens with fake and meta tensors");
  bool fits = offset >= 0 && offset < available;
  int64_t last = offset;
  for (auto [extent, stride] : llvm::zip_equal(shape, strides)) {
    fits = fits && stride >= 0 && (extent == 1 || stride <= (available - 1 - last) / (extent - 1));
    last += fits ? (extent - 1) * stride : 0;
  }
  if (!fits)
    fail("the shape ", bracketed(shape), " with the strides ", bracketed(strides),
         " and the offset ", offset, " does not fit its storage of ", available, " elements");
}

/// The view that `record` describes, with `bytes` taken as elements of `type`.
static Tensor viewOf(const Tensor &bytes, ElementType type, const TensorRecord &record) {
  Extents shape, strides;
  for (auto [size, stride] : llvm::zip_equal(record.sizes, record.strides)) {
    shape.push_back(stride.example == 0 ? std::min<int64_t>(size.example, 1) : size.example);
    strides.push_back(stride.example);
  }
  int64_t count = elementCount(shape), offset = record.offset.example;
  if (count == 0)
    return {type, shape};
  Tensor storage(type, {bytes.size() / byteWidth(type)}, bytes.data(),
                 std::make_shared<Tensor>(bytes));
  checkBounds(shape, strides, offset, storage.size());
  if (strides == denseStrides(shape))
    return storage.rows(offset, count).reshaped(shape);
  return storage.strided(shape, strides, offset);
}

Tensor readWeight(const Archive &archive, const Weight &weight) {
  ElementType type = weight.record.type();
  Tensor bytes = archive.read(weight.entry);
  if (weight.record.isBFloat16())
    return widenBFloat16(viewOf(bytes, ElementType::U16, weight.record));
  // Any byte but 0 is true.
  if (type == ElementType::Bool)
    return viewOf(bytes, ElementType::U8, weight.record).cast(type);
  return viewOf(bytes, type, weight.record);
}

} // namespace itc::frontend::torch
