//===- Passes.td - The passes over hir ---------------------*- tablegen -*-===//

#ifndef ITC_DIALECT_HIR_TRANSFORMS_PASSES_TD
#define ITC_DIALECT_HIR_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def RecognizePass : Pass<"hir-recognize"> {
  let summary = "Recovers GELU, softmax, norms and attention from their spelled-out forms";
  let description = [{
    Expects canonical IR without common subexpressions. The order of operands
    does not matter, nor where a constant factor is applied. Attention's masks,
    whether added or selected, become one additive mask. Results change by
    rounding only.
  }];
}

def FoldAffinePass : Pass<"hir-fold-affine"> {
  let summary = "Folds a constant scale or shift of each output channel into its layer";
  let description = [{
    Moves biases and batch norms into the `hir.conv` or `hir.matmul` before
    them, if nothing else uses its result. A weight that several ops share is
    never scaled, since that would store it twice.
  }];
}

def NarrowPass : Pass<"hir-narrow"> {
  let summary = "Skips the rows that cannot reach an output";
  let description = [{
    A value whose every use is the same slice is computed for that slice only.
    Slices move up through elementwise ops, reshapes and transposes, the rows of
    norms, softmaxes and matrix products, and attention's queries. A classifier
    that reads one token then computes only keys and values for the others in its
    last layer.
  }];
}

def PruneVocabularyPass : Pass<"hir-prune-vocabulary", "::mlir::ModuleOp"> {
  let summary = "Drops the rows of a token embedding that are not to be kept";
  let description = [{
    The token embedding is the table with the most rows that an input indexes. The model
    still takes the original ids: a lookup in front of the table maps them to its rows, and
    the dropped ones to the unknown token's. Other uses of the ids see the originals. Fails
    if the table is tied to an output head.
  }];
  let options = [
    Option<"keepTokens", "keep-tokens", "std::string", "", "A file of the ids to keep">,
    Option<"unknownToken", "unknown-token", "int64_t", "-1", "The id that stands for the others">
  ];
}

def PoolOutputPass : Pass<"hir-pool-output", "::mlir::ModuleOp"> {
  let summary = "Makes one vector for each sequence the model's only output";
  let description = [{
    Pools the first output of shape `[batch, sequence, features]` into `sentence_embedding`.
    `mean` and `last` skip the positions where the input with "mask" in its name is 0. Run
    `hir-simplify` afterwards, to drop the work that no longer reaches the output.
  }];
  let options = [
    Option<"mode", "mode", "std::string", "\"mean\"", "mean, first or last">,
    Option<"normalize", "normalize", "bool", "false", "Scale each vector to length 1">
  ];
}

def DecomposePass : Pass<"hir-decompose"> {
  let summary = "Replaces every named op by primitives";
  let description = [{
    The decompositions define the named ops. They are written for clarity: a
    matrix product, for one, holds all of its terms at once.
  }];
}

#endif // ITC_DIALECT_HIR_TRANSFORMS_PASSES_TD
