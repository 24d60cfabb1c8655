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

include "itc/Dialect/MIR/IR/LayerOps.td"
include "itc/Dialect/MIR/IR/MapOps.td"
include "itc/Dialect/MIR/IR/TensorOps.td"

#endif // ITC_MIR_OPS_TD
