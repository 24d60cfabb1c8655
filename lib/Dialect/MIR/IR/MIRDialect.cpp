//===- MIRDialect.cpp - The mir dialect -----------------------------------===//

#include "itc/Dialect/MIR/IR/MIROps.h"

using namespace mlir;
using namespace itc;
using namespace itc::mir;

#include "itc/Dialect/MIR/IR/MIRDialect.cpp.inc"
#include "itc/Dialect/MIR/IR/MIRInterfaces.cpp.inc"

#define GET_OP_CLASSES
#include "itc/Dialect/MIR/IR/MIROps.cpp.inc"

void MIRDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "itc/Dialect/MIR/IR/MIROps.cpp.inc"
      >();
}

Type mir::scalarTypeOf(hir::TensorType type) {
  if (auto integer = dyn_cast<IntegerType>(type.getElementType()))
    return IntegerType::get(type.getContext(), integer.getWidth());
  return type.getElementType();
}
