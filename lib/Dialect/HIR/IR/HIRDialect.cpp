//===- HIRDialect.cpp - The hir dialect -----------------------------------===//

#include "Fold.h"

#include "mlir/Interfaces/FoldInterfaces.h"

using namespace mlir;

#include "itc/Dialect/HIR/IR/HIRDialect.cpp.inc"

namespace itc::hir {
namespace {

/// Folds constants for all primitives, after an op's own folder has found no identity.
struct ConstantFolder : DialectFoldInterface {
  using DialectFoldInterface::DialectFoldInterface;

  LogicalResult fold(Operation *op, ArrayRef<Attribute>,
                     SmallVectorImpl<OpFoldResult> &results) const override {
    Attribute result = foldConstants(op);
    if (!result)
      return failure();
    results.push_back(result);
    return success();
  }
};

} // namespace

void HIRDialect::initialize() {
  registerTypesAndAttributes();
  addOperations<
#define GET_OP_LIST
#include "itc/Dialect/HIR/IR/HIROps.cpp.inc"
      >();
  addInterfaces<ConstantFolder>();
}

Operation *HIRDialect::materializeConstant(OpBuilder &builder, Attribute value, Type type,
                                           Location location) {
  return ConstantOp::create(builder, location, type, value);
}

} // namespace itc::hir
