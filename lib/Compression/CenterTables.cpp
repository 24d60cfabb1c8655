//===- CenterTables.cpp - Taking out what all rows of a table share -------===//

#include "Stages.h"

using namespace itc;
using namespace itc::mir;
using namespace mlir;

/// The mean row, if it holds enough of the table's energy to be worth its own bytes.
static std::optional<Floats> commonRow(const WeightMatrix &table) {
  constexpr int64_t leastRows = 256;
  constexpr double leastShare = 0.05;
  if (table.rows < leastRows)
    return std::nullopt;
  std::vector<double> sums(table.columns());
  for (int64_t row = 0; row < table.rows; ++row)
    std::ranges::transform(sums, table.row(row), sums.begin(), std::plus());
  double deviation = rootMeanSquare(table.values);
  Floats mean;
  for (double sum : sums)
    mean.push_back(roundWithin(sum / static_cast<double>(table.rows), deviation / 32));
  return square(rootMeanSquare(mean) / deviation) > leastShare ? std::optional(mean) : std::nullopt;
}

void itc::centerTables(ModuleOp module) {
  llvm::StringMap<SmallVector<LayerOpInterface>> uses;
  for (LayerOpInterface layer : layersOf(module))
    uses[layer.getWeightAttr().getValue()].push_back(layer);
  auto isPlainLookup = [](LayerOpInterface layer) {
    return isa<EmbeddingOp>(layer) && !layer.getBias();
  };
  for (WeightOp weight : floatWeights(module)) {
    if (!llvm::all_of(uses[weight.getName()], isPlainLookup))
      continue;
    Tensor tensor = weight.getTensor();
    WeightMatrix table = asMatrix(tensor);
    std::optional<Floats> mean = commonRow(table);
    if (!mean)
      continue;
    Tensor centered = Tensor::uninitialized(ElementType::F32, tensor.shape());
    for (int64_t row = 0; row < table.rows; ++row)
      std::ranges::transform(table.row(row), *mean,
                             &centered.values<float>()[row * table.columns()], std::minus());
    weight.setTensor(centered);
    for (LayerOpInterface layer : uses[weight.getName()]) {
      OpBuilder builder(layer);
      layer.getBiasMutable().assign(
          ConstantOp::create(builder, layer.getLoc(), Tensor::floats(*mean)));
    }
  }
  hir::releaseUnusedWeights(module);
}
