//===- HIRTypes.cpp - Types, attributes and enums of hir ------------------===//

#include "itc/Dialect/HIR/IR/HIRTypes.h"

#include "itc/Support/Error.h"
#include "itc/Support/Limits.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

#include "itc/Dialect/HIR/IR/HIRTypesEnums.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "itc/Dialect/HIR/IR/HIRTypes.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "itc/Dialect/HIR/IR/HIRTypesAttrs.cpp.inc"

llvm::hash_code itc::hash_value(const Shape &shape) {
  llvm::hash_code hash = llvm::hash_value(shape.size());
  for (const Dim &dim : shape) {
    for (const Dim::Term &term : dim.terms()) {
      hash = llvm::hash_combine(hash, term.coefficient);
      for (const auto &atom : term.atoms)
        hash = llvm::hash_combine(hash, atom->text);
    }
  }
  return hash;
}

namespace itc::hir {

void HIRDialect::registerTypesAndAttributes() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "itc/Dialect/HIR/IR/HIRTypes.cpp.inc"
      >();
  addAttributes<
#define GET_ATTRDEF_LIST
#include "itc/Dialect/HIR/IR/HIRTypesAttrs.cpp.inc"
      >();
}

Type toMLIRType(MLIRContext *context, ElementType type) {
  switch (type) {
  case ElementType::Bool:
    return IntegerType::get(context, 1);
  case ElementType::F16:
    return Float16Type::get(context);
  case ElementType::F32:
    return Float32Type::get(context);
  case ElementType::F64:
    return Float64Type::get(context);
  default:
    return IntegerType::get(context, 8 * byteWidth(type),
                            isSignedInteger(type) ? IntegerType::Signless : IntegerType::Unsigned);
  }
}

static std::optional<ElementType> toHostType(Type type) {
  if (type.isSignlessInteger(1))
    return ElementType::Bool;
  if (type.isF16() || type.isF32() || type.isF64())
    return elementTypeOf('f', type.getIntOrFloatBitWidth() / 8);
  auto integer = dyn_cast<IntegerType>(type);
  if (!integer || integer.isSigned() || integer.getWidth() % 8 != 0)
    return std::nullopt;
  return elementTypeOf(integer.isUnsigned() ? 'u' : 'i', integer.getWidth() / 8);
}

void TensorType::checkShape(const Shape &shape) {
  if (std::ssize(shape) > limits::rank)
    fail("expected at most ", limits::rank, " axes, but found ", shape.size());
  Extents constants;
  for (const Dim &dim : shape)
    constants.push_back(dim.constant().value_or(1));
  elementCount(constants);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): TableGen declares it so.
LogicalResult TensorType::verify(function_ref<InFlightDiagnostic()> emitError, Shape shape,
                                 Type elementType) {
  if (!toHostType(elementType))
    return emitError() << "a tensor cannot have elements of type " << elementType;
  try {
    checkShape(shape);
  } catch (const Error &) {
    return emitError() << "a tensor cannot have the shape " << bracketed(shape);
  }
  return success();
}

ElementType TensorType::getHostType() const { return *toHostType(getElementType()); }

TensorType TensorType::withShape(Shape shape) const {
  return get(getContext(), std::move(shape), getHostType());
}

TensorType TensorType::withElementType(ElementType type) const {
  return get(getContext(), getShape(), type);
}

/// The name becomes part of a path, so it must not be able to leave the folder.
LogicalResult BlobAttr::verify(function_ref<InFlightDiagnostic()> emitError, StringRef name) {
  if (name.empty() || !llvm::all_of(name, llvm::isHexDigit))
    return emitError() << "expected a blob's name to be hexadecimal, but found '" << name << "'";
  return success();
}

BinaryKind combinerOf(ReduceKind kind) {
  switch (kind) {
  case ReduceKind::Sum:
    return BinaryKind::Add;
  case ReduceKind::Prod:
    return BinaryKind::Mul;
  case ReduceKind::Min:
    return BinaryKind::Min;
  case ReduceKind::Max:
    return BinaryKind::Max;
  }
  llvm_unreachable("unknown reduction");
}

} // namespace itc::hir
