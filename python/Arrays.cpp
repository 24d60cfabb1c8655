//===- Arrays.cpp - Between NumPy's arrays and tensors --------------------===//

#include "Arrays.h"

#include "itc/Support/Error.h"

#include <nanobind/ndarray.h>

using namespace itc;
namespace nb = nanobind;

static nb::dlpack::dtype dtypeOf(ElementType type) {
  using Code = nb::dlpack::dtype_code;
  Code code = Code::UInt;
  if (type == ElementType::Bool)
    code = Code::Bool;
  else if (isFloat(type))
    code = Code::Float;
  else if (isSignedInteger(type))
    code = Code::Int;
  return {static_cast<uint8_t>(code), static_cast<uint8_t>(8 * byteWidth(type)), 1};
}

static std::optional<ElementType> typeOf(nb::dlpack::dtype dtype) {
  for (uint8_t index = 0; index <= static_cast<uint8_t>(ElementType::F64); ++index)
    if (auto type = static_cast<ElementType>(index); dtypeOf(type) == dtype)
      return type;
  return std::nullopt;
}

/// A tensor over the object's own memory, if that is dense, aligned and native.
static std::optional<Tensor> borrow(nb::handle object) {
  auto array = std::make_shared<nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>>();
  if (object.is_none() || !nb::try_cast(object, *array, /*convert=*/false))
    return std::nullopt;
  std::optional<ElementType> type = typeOf(array->dtype());
  if (!type || reinterpret_cast<uintptr_t>(array->data()) % byteWidth(*type) != 0)
    return std::nullopt;
  return Tensor(*type, {array->shape_ptr(), array->shape_ptr() + array->ndim()}, array->data(),
                array);
}

/// A dense copy of anything that NumPy takes for an array, in the host's byte order.
static nb::object normalize(nb::handle object) {
  try {
    nb::object array = nb::module_::import_("numpy").attr("asarray")(object);
    return array.attr("astype")(array.attr("dtype").attr("newbyteorder")("="), "C");
  } catch (const nb::python_error &error) {
    if (!error.matches(PyExc_ValueError) && !error.matches(PyExc_TypeError))
      throw;
    fail("expected an array: ", nb::str(error.value()).c_str());
  }
}

Tensor python::toTensor(nb::handle object) {
  if (std::optional<Tensor> tensor = borrow(object))
    return std::move(*tensor);
  nb::object copy = normalize(object);
  if (std::optional<Tensor> tensor = borrow(copy))
    return std::move(*tensor);
  fail("expected an array of numbers, but found one of ",
       nb::str(nb::getattr(copy, "dtype")).c_str());
}

nb::object python::toArray(Tensor tensor) {
  auto *kept = new Tensor(std::move(tensor));
  nb::capsule owner(kept, [](void *pointer) noexcept { delete static_cast<Tensor *>(pointer); });
  std::vector<size_t> shape(kept->shape().begin(), kept->shape().end());
  return nb::ndarray<nb::numpy>(kept->data(), shape.size(), shape.data(), owner,
                                /*strides=*/nullptr, dtypeOf(kept->type()))
      .cast();
}
