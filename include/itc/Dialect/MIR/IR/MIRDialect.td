//===- MIRDialect.td - The mir dialect ---------------------*- tablegen -*-===//

#ifndef ITC_MIR_DIALECT_TD
#define ITC_MIR_DIALECT_TD

include "mlir/IR/OpBase.td"

def MIR_Dialect : Dialect {
  let name = "mir";
  let cppNamespace = "::itc::mir";
  let summary = "How a model runs";
  let description = [{
    `mir` fixes what `hir` leaves open: layouts, precisions and kernels. It keeps
    `hir`'s tensor type, and so its symbolic shapes, and `hir`'s control flow.

    Every result is dense and row-major but that of `mir.view`, which costs
    nothing at run time. Images have their channels last. Weights are symbols that
    carry their analysis and their precision. Elementwise work is scalar `arith`
    and `math` in the region of a `mir.map`.
  }];
  let dependentDialects = [
    "::itc::hir::HIRDialect",
    "::mlir::arith::ArithDialect",
    "::mlir::math::MathDialect",
    "::mlir::vector::VectorDialect"
  ];
}

class MIR_Op<string mnemonic, list<Trait> traits = []> : Op<MIR_Dialect, mnemonic, traits>;

#endif // ITC_MIR_DIALECT_TD
