//===- HIRDialect.td - The hir dialect ---------------------*- tablegen -*-===//

#ifndef ITC_DIALECT_HIR_IR_HIRDIALECT_TD
#define ITC_DIALECT_HIR_IR_HIRDIALECT_TD

include "mlir/IR/DialectBase.td"

def HIR_Dialect : Dialect {
  let name = "hir";
  let cppNamespace = "::itc::hir";
  let summary = "What a model computes, in no framework's terms";
  let description = [{
    A model is a `func.func @main` whose arguments and results carry a
    `hir.name`. Its body holds *named ops*, where speed or precision is decided,
    and *primitives*, in terms of which every named op is defined.

    Ranks are static. Extents are expressions over the free dimensions of the
    arguments, so no op computes a shape. Large constants live in a weight store
    that the dialect owns; the module attribute `hir.weights` names its folder.
  }];

  let hasCanonicalizer = 1;
  let hasConstantMaterializer = 1;
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;

  let extraClassDeclaration = [{
    /// On an argument or a result of the model: what users call it.
    static constexpr llvm::StringLiteral nameAttrName = "hir.name";
    /// On the module: the folder that holds its blobs.
    static constexpr llvm::StringLiteral weightsAttrName = "hir.weights";
    /// On an argument: it holds the ids of a pruned vocabulary.
    static constexpr llvm::StringLiteral tokensAttrName = "hir.tokens";
    /// On the module: how many weights pruning has dropped.
    static constexpr llvm::StringLiteral prunedAttrName = "hir.pruned_weights";

    WeightStore &getWeightStore() { return weights; }

  private:
    void registerTypesAndAttributes();

    WeightStore weights;
  }];
}

#endif // ITC_DIALECT_HIR_IR_HIRDIALECT_TD
