//===- FactorTables.cpp - Taking out what the rows of a table share -------===//

#include "Stages.h"
#include "itc/Compression/Rewriting.h"
#include "itc/Numerics/TableFactors.h"

using namespace itc;
using namespace itc::mir;
using namespace mlir;

void itc::factorTables(ModuleOp module, ThreadPool &pool) {
  llvm::StringMap<SmallVector<LayerOpInterface>> uses;
  for (LayerOpInterface layer : layersOf(module))
    uses[layer.getWeightAttr().getValue()].push_back(layer);
  auto isPlainLookup = [](LayerOpInterface layer) {
    return isa<EmbeddingOp>(layer) && !layer.getBias();
  };
  for (WeightOp weight : floatWeights(module)) {
    if (!llvm::all_of(uses[weight.getName()], isPlainLookup))
      continue;
    std::optional<TableFactors> factors = factorTable(asMatrix(weight.getTensor()), pool);
    if (!factors)
      continue;
    weight.setTensor(factors->residual);
    StoredLayer stored{.bias = Tensor::floats(factors->mean)};
    if (factors->basis.size() > 0) {
      stored.coefficients = factors->coefficients;
      stored.basis = factors->basis;
    }
    for (LayerOpInterface layer : uses[weight.getName()])
      addTableFactors(layer, stored);
  }
  hir::releaseUnusedWeights(module);
}
