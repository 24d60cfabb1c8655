//===- HIROps.cpp - The syntax of hir's ops -------------------------------===//

#include "itc/Dialect/HIR/IR/HIROps.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cstring>

using namespace mlir;

#define GET_OP_CLASSES
#include "itc/Dialect/HIR/IR/HIROps.cpp.inc"

namespace itc::hir {

/// Dense elements bring a type of their own, which implies the result's.
static ParseResult parseDenseConstant(OpAsmParser &parser, Attribute &value, TensorType &type) {
  SMLoc location = parser.getCurrentLocation();
  DenseElementsAttr elements;
  if (parser.parseAttribute(elements))
    return failure();
  value = elements;
  type = parser.getChecked<TensorType>(location, toShape(elements.getType().getShape()),
                                       elements.getElementType());
  return success(type != nullptr);
}

ParseResult ConstantOp::parse(OpAsmParser &parser, OperationState &state) {
  Attribute &value = state.getOrAddProperties<Properties>().value;
  TensorType type;
  if (succeeded(parser.parseOptionalKeyword(BlobAttr::getMnemonic())))
    value = BlobAttr::parse(parser, {});
  else if (succeeded(parser.parseOptionalKeyword(DimsAttr::getMnemonic())))
    value = DimsAttr::parse(parser, {});
  else if (parseDenseConstant(parser, value, type))
    return failure();

  if (!value || parser.parseOptionalAttrDict(state.attributes) ||
      (!type && parser.parseColonType(type)))
    return failure();
  state.addTypes(type);
  return success();
}

void ConstantOp::print(OpAsmPrinter &printer) {
  printer << ' ';
  llvm::TypeSwitch<Attribute>(getValue())
      .Case<BlobAttr, DimsAttr>([&](auto value) {
        printer << value.getMnemonic();
        value.print(printer);
      })
      .Default([&](Attribute value) { printer << value; });
  printer.printOptionalAttrDict((*this)->getAttrs(), {getValueAttrName()});
  if (!isa<DenseElementsAttr>(getValue()))
    printer << " : " << Type(getType());
}

std::string RequireOp::explain(std::string message, const Dim &lhs, const Dim &rhs) {
  for (auto [field, size] : {std::pair{"{0}", &lhs}, std::pair{"{1}", &rhs}})
    if (size_t place = message.find(field); place != std::string::npos)
      message.replace(place, std::strlen(field), size->str());
  return message;
}

bool SliceOp::keeps(int64_t axis) {
  return getStarts()[axis] == 0 && getSteps()[axis] == 1 &&
         getType().getShape()[axis] == shapeOf(getInput())[axis];
}

} // namespace itc::hir
