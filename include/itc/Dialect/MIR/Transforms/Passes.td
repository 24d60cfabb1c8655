//===- Passes.td - Passes within mir -----------------------*- tablegen -*-===//

#ifndef ITC_MIR_PASSES_TD
#define ITC_MIR_PASSES_TD

include "mlir/Pass/PassBase.td"

def ExpandPass : Pass<"mir-expand", "::mlir::ModuleOp"> {
  let summary = "Spell out what the analyses needed whole";
  let description = [{
    Biases, embeddings and quantizations become maps, so that `mir-fuse` can merge
    them with their neighbours. The padding of convolutions and pools becomes
    `mir.pad`. A quantization moves above a max pool, which then reads a quarter of
    the bytes.
    A small layer on 16-bit activations takes them as signed integers, if its sums must fit 32
    bits. Any other becomes two on bytes, which share its weight.
  }];
  let dependentDialects = ["::itc::mir::MIRDialect"];
}

def UnpadPass : Pass<"mir-unpad", "::mlir::func::FuncOp"> {
  let summary = "Skip the padding of a batch of sequences";
  let description = [{
    Expects what `mir-expand` leaves. If attention hides keys by a mask, and the model reads
    of its tokens only the first, or a product with one number for each, then the end of a
    sequence where the mask hides and that number is 0 cannot reach an output. The other
    tokens are packed end to end, and all layers run on those alone. The lengths are found
    at run time, so any mask gives the result that it would have given.
  }];
  let dependentDialects = ["::itc::mir::MIRDialect"];
}

def FusePass : Pass<"mir-fuse", "::mlir::func::FuncOp"> {
  let summary = "Merge maps that share a domain";
  let description = [{
    A map is merged with a map whose result it reads point by point. Values that
    others read too become further results, so nothing is computed twice. A map that
    can be a kernel's epilogue is not merged into one that reduces, nor with another kernel's
    unless both are products that can run in one. A map that turns bytes back into floats
    goes with its readers, so that only the bytes are stored.
  }];
  let statistics = [Statistic<"numFused", "fused", "Maps merged into another">];
}

def FoldGainsPass : Pass<"mir-fold-gains", "::mlir::func::FuncOp"> {
  let summary = "Move a quantization's gain into the scales before it";
  let description = [{
    Expects what `cse` and `mir-fuse` leave. An epilogue that scales its sums, clamps them and quantizes
    the result becomes one multiplication for each term, and one clamp. The factors and limits
    then depend on the channel alone, so a kernel computes them once for many rows. Floats are
    rounded in another order, which can move a byte by one step.
  }];
}

#endif // ITC_MIR_PASSES_TD
