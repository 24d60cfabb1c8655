//===- MIRInterfaces.td - What mir's ops have in common ----*- tablegen -*-===//

#ifndef ITC_MIR_INTERFACES_TD
#define ITC_MIR_INTERFACES_TD

include "mlir/IR/OpBase.td"

def MIR_LayerOpInterface : OpInterface<"LayerOpInterface"> {
  let cppNamespace = "::itc::mir";
  let description = [{
    An op that applies a weight to its first operand. The weight's first axis is
    the op's output channel or, in an embedding, the row that is looked up.
  }];
  let methods = [
    InterfaceMethod<"The weight's symbol.", "::mlir::FlatSymbolRefAttr", "getWeightAttr">,
    InterfaceMethod<"The layer's name, if it is not the weight's.", "::mlir::StringAttr", "getLayerAttr">,
    InterfaceMethod<"The constant that is added to each output channel, if any.",
                    "::mlir::MutableOperandRange", "getBiasMutable">
  ];
  let extraClassDeclaration = [{
    ::mlir::OpOperand &getInputOperand() { return (*this)->getOpOperand(0); }
    ::mlir::Value getInput() { return getInputOperand().get(); }
    ::mlir::Value getOutput() { return (*this)->getResult(0); }
    ::mlir::Value getBias();
    ::llvm::StringRef getLayerName();
    WeightOp lookupWeight();
  }];
}

#endif // ITC_MIR_INTERFACES_TD
