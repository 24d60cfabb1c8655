//===- Probe.cpp - The float model, open to measurement -------------------===//

#include "Probe.h"

#include "itc/Dialect/MIR/IR/MapBuilder.h"
#include "itc/Support/Error.h"

using namespace mlir;
using namespace itc;
using namespace itc::mir;

SmallVector<OpOperand *> itc::usesSharingInput(LayerOpInterface layer) {
  SmallVector<OpOperand *> uses;
  for (OpOperand &use : layer.getInput().getUses())
    if (hasFixedScales(layer) && isa<MapOp>(use.getOwner()) &&
        use.getOwner()->getBlock() == layer->getBlock() && layer->isBeforeInBlock(use.getOwner()))
      uses.push_back(&use);
  return uses;
}

Tensor itc::biasOf(LayerOpInterface layer) {
  if (!layer.getBias())
    return {ElementType::F32, {shapeOf(layer.getOutput()).back().estimate()}};
  auto constant = layer.getBias().getDefiningOp<ConstantOp>();
  if (!constant)
    fail("the bias of layer '", layer.getLayerName().str(), "' is not a mir.constant");
  return constant.getTensor();
}

/// Layer `n` has the tap `2 n` on its input, and if it is an embedding `2 n + 1` on its result.
static void tapEmbedding(ExprBuilder &builder, LayerOpInterface layer, size_t number) {
  Value indices = buildMap(
      builder, typeOf(layer.getInput()).withElementType(ElementType::F32), layer.getInput(),
      [&](Exprs in) { return in[0].convert<arith::SIToFPOp>(builder.getF32Type()); });
  TapOp::create(builder, indices, 2 * number);
  builder.setInsertionPointAfter(layer);
  auto tap = TapOp::create(builder, layer.getOutput(), 2 * number + 1);
  layer.getOutput().replaceAllUsesExcept(tap, tap);
}

Probe::Probe(ModuleOp module, const Samples &samples, ThreadPool &pool) : data(samples) {
  OwningOpRef<ModuleOp> tapped = module.clone();
  for (auto [number, layer] : llvm::enumerate(layersOf(*tapped))) {
    ExprBuilder builder(layer.getLoc(), layer);
    biases.emplace_back();
    if (isa<EmbeddingOp>(layer)) {
      tapEmbedding(builder, layer, number);
    } else if (typeOf(layer.getInput()).getHostType() == ElementType::F32) {
      auto bias = ConstantOp::create(builder, biasOf(layer));
      bias.setVariable(cat("bias.", number));
      biases.back() = codegen::Constant::of(bias);
      layer.getBiasMutable().assign(bias);
      Value tap = TapOp::create(builder, layer.getInput(), 2 * number);
      for (OpOperand *use : usesSharingInput(layer))
        use->set(tap);
      layer.getInputOperand().set(tap);
    }
  }
  model = codegen::Backend(codegen::selectTargets({"host"}), pool).compile(*tapped);
  executable = model.load(pool.size());
  context.emplace(*executable);
}

Runner Probe::runner(const Watcher &watcher) {
  return [&](const Sample &sample) {
    return context->run(sample, [&](int64_t tap, const Tensor &value) {
      if (const auto &handler = tap % 2 == 0 ? watcher.onInput : watcher.onLookup)
        handler(tap / 2, value);
    });
  };
}

void Probe::replace(const codegen::Constant &constant, const Tensor &value) {
  if (std::optional<int64_t> index = model.find(constant))
    executable->replaceConstant(*index, value);
}

void Probe::replaceWeight(WeightOp weight, const Tensor &value) {
  replace(codegen::Constant::of(weight), value);
}

void Probe::shiftBias(size_t layer, std::span<const float> shift) {
  std::vector<float> bias = biases[layer].getTensor().toVector<float>();
  std::ranges::transform(bias, shift, bias.begin(), std::plus());
  replace(biases[layer], Tensor::floats(bias));
}
