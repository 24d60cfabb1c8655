//===- HIROps.td - The ops of hir --------------------------*- tablegen -*-===//

#ifndef ITC_DIALECT_HIR_IR_HIROPS_TD
#define ITC_DIALECT_HIR_IR_HIROPS_TD

include "itc/Dialect/HIR/IR/HIRTypes.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class HIR_Trait<string name> : NativeOpTrait<name> {
  let cppNamespace = "::itc::hir";
}

def HIR_Elementwise : HIR_Trait<"Elementwise">;
def HIR_Named : HIR_Trait<"Named">;

class HIR_Op<string mnemonic, list<Trait> traits = []> : Op<HIR_Dialect, mnemonic, traits> {
  let hasVerifier = 1;
}

/// An op with one result and no effects. `operandFormat` comes before the types.
class HIR_PureOp<string mnemonic, list<Trait> traits = []>
    : HIR_Op<mnemonic, traits # [Pure]> {
  string operandFormat = "";
  let results = (outs HIR_Tensor:$result);
  let assemblyFormat = operandFormat # " attr-dict `:` functional-type(operands, results)";
}

/// A pure op whose result has the type of its one operand.
class HIR_SameTypeOp<string mnemonic, list<Trait> traits = []>
    : HIR_PureOp<mnemonic, traits # [AllTypesMatch<["input", "result"]>]> {
  let assemblyFormat = operandFormat # " attr-dict `:` qualified(type($result))";
}

include "itc/Dialect/HIR/IR/HIRPrimitives.td"
include "itc/Dialect/HIR/IR/HIRControlFlow.td"
include "itc/Dialect/HIR/IR/HIRNamedOps.td"

#endif // ITC_DIALECT_HIR_IR_HIROPS_TD
