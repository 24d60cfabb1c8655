//===- Passes.td - Between dialects ------------------------*- tablegen -*-===//

#ifndef ITC_CONVERSION_PASSES_TD
#define ITC_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertHIRToMIRPass : Pass<"convert-hir-to-mir", "::mlir::ModuleOp"> {
  let summary = "Choose layouts, and make weights symbols";
  let description = [{
    Each constant that a product, a convolution or an embedding applies becomes a
    `mir.weight`, once for each content. Reshapes, transposes, slices and broadcasts
    become views. Convolutions and pools put their channels last, and every other op
    works in the layout that its operand arrives in, so a network is transposed only
    where it starts.

    The module gets `mir.original_bytes`, and a result that ends in a softmax or a
    sigmoid gets `mir.probabilities`.
  }];
  let dependentDialects = ["::itc::mir::MIRDialect"];
}

#endif // ITC_CONVERSION_PASSES_TD
