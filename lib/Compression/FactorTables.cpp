//===- FactorTables.cpp - Taking out what the rows of a table share -------===//

#include "Stages.h"
#include "itc/Dialect/MIR/IR/MapBuilder.h"
#include "itc/Numerics/TableFactors.h"

using namespace itc;
using namespace itc::mir;
using namespace mlir;

/// Adds to a lookup of the residual what was taken out of its rows.
static void restoreFactors(LayerOpInterface layer, const TableFactors &factors) {
  ExprBuilder builder(layer.getLoc(), layer);
  layer.getBiasMutable().assign(ConstantOp::create(builder, Tensor::floats(factors.mean)));
  if (factors.basis.size() == 0)
    return;
  hir::TensorType type = typeOf(layer.getOutput());
  Dim lookups = product(shapeOf(layer.getInput()));
  Value table = ConstantOp::create(builder, factors.coefficients);
  Value coefficients =
      buildMap(builder, type.withShape({lookups, factors.basis.shape().front()}),
               buildReshape(builder, layer.getInput(), {lookups, 1}), [&](Exprs in) {
                 return elementOf(builder, table, {in[0], indexAlong(builder, 1)})
                     .convert<arith::SIToFPOp>(builder.getF32Type());
               });
  Value basis = ConstantOp::create(builder, factors.basis);
  Value shared = BatchMatMulOp::create(builder, type.withShape({lookups, type.getShape().back()}),
                                       coefficients, basis);
  builder.setInsertionPointAfter(layer);
  Value sum =
      buildMap(builder, type, {layer.getOutput(), buildReshape(builder, shared, type.getShape())},
               [](Exprs in) { return in[0] + in[1]; });
  layer.getOutput().replaceAllUsesExcept(sum, sum.getDefiningOp());
}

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
    for (LayerOpInterface layer : uses[weight.getName()])
      restoreFactors(layer, *factors);
  }
  hir::releaseUnusedWeights(module);
}
