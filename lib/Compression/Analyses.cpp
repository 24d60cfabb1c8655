//===- Analyses.cpp - Entropy, redundancy and density ---------------------===//

#include "Stages.h"
#include "itc/Numerics/Entropy.h"
#include "itc/Support/Error.h"

using namespace mlir;
using namespace itc;
using namespace itc::mir;

static FloatAttr number(Operation *op, double value) { return Builder(op).getF64FloatAttr(value); }

void itc::measureEntropy(ModuleOp module, ThreadPool &pool) {
  SmallVector<WeightOp> weights = floatWeights(module);
  auto tensors = llvm::map_to_vector(weights, [](WeightOp weight) { return weight.getTensor(); });
  std::vector<LayerFacts> facts(weights.size());
  pool.forEach(std::ssize(weights), [&](int64_t index) {
    WeightMatrix matrix = asMatrix(tensors[index]);
    facts[index].entropy = relativeEntropyPower(matrix);
    facts[index].deviation = rootMeanSquare(matrix.values);
    facts[index].finestStep = finestStep(matrix, StepShape::uniform(matrix), /*pairRun=*/0);
  });
  for (auto [weight, fact] : llvm::zip(weights, facts)) {
    weight.setEntropyAttr(number(weight, fact.entropy));
    weight.setDeviationAttr(number(weight, fact.deviation));
    weight.setFinestStepAttr(number(weight, fact.finestStep));
  }
}

void itc::measureRedundancy(ModuleOp module, const Statistics &statistics) {
  SmallVector<LayerOpInterface> layers = layersOf(module);
  for (WeightOp weight : floatWeights(module)) {
    const WeightStatistics &seen = statistics.at(weight.getName());
    weight.setRedundancyAttr(number(weight, seen.advantage - 1));
    if (!seen.absorbsGains)
      continue;
    Tensor tensor = weight.getTensor();
    WeightMatrix matrix = asMatrix(tensor);
    int64_t run = affordablePairRun(matrix, seen.shape,
                                    pairRunOf(layers[seen.uses.front().layer], tensor.shape()));
    weight.setFinestStepAttr(number(weight, finestStep(matrix, seen.shape, run)));
  }
}

LayerFacts itc::factsOf(WeightOp weight) {
  LayerFacts facts{.size = static_cast<double>(weight.getSize())};
  auto read = [](FloatAttr attribute, auto &field) {
    if (attribute)
      field = attribute.getValueAsDouble();
  };
  read(weight.getEntropyAttr(), facts.entropy);
  read(weight.getDeviationAttr(), facts.deviation);
  read(weight.getFinestStepAttr(), facts.finestStep);
  read(weight.getSensitivityAttr(), facts.sensitivity);
  read(weight.getActivationErrorAttr(), facts.activationError);
  read(weight.getWorkAttr(), facts.work);
  read(weight.getRedundancyAttr(), facts.redundancy);
  read(weight.getIdmAttr(), facts.idm);
  return facts;
}

void itc::computeDensity(ModuleOp module) {
  for (WeightOp weight : floatWeights(module)) {
    for (const char *term : {"entropy", "sensitivity", "redundancy"})
      if (!weight->hasAttr(term))
        fail("the weight '", weight.getName().str(), "' has no ", term, "; run mir-", term,
             " first");
    LayerFacts facts = factsOf(weight);
    weight.setIdmAttr(
        number(weight, facts.entropy * facts.sensitivity / (facts.size * (1 + facts.redundancy))));
  }
}
