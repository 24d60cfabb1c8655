//===- MIROps.td - All of mir's ops ------------------------*- tablegen -*-===//

#ifndef ITC_MIR_OPS_TD
#define ITC_MIR_OPS_TD

include "itc/Dialect/HIR/IR/HIRTypes.td"
include "itc/Dialect/MIR/IR/MIRDialect.td"
include "itc/Dialect/MIR/IR/MIRInterfaces.td"
include "mlir/Dialect/Vector/IR/VectorAttributes.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

// An optional attribute's accessor cannot return a reference, as `HIR_DimsAttr`'s does.
def MIR_DimsByValue : Attr<HIR_DimsAttr.predicate, "list of symbolic sizes"> {
  let storageType = "::itc::hir::DimsAttr";
  let returnType = "::itc::Shape";
  let convertFromStorage = "$_self.getValue()";
}
def MIR_OptionalDims : OptionalAttr<MIR_DimsByValue>;

include "itc/Dialect/MIR/IR/LayerOps.td"
include "itc/Dialect/MIR/IR/MapOps.td"
include "itc/Dialect/MIR/IR/TensorOps.td"

#endif // ITC_MIR_OPS_TD
