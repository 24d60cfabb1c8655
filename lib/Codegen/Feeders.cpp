//===- Feeders.cpp - Convolutions that run inside their reader's kernel ---===//

#include "Schedule.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;
using namespace itc::mir;

static bool isWindowOnImages(Operation *op) {
  auto conv = dyn_cast<ConvOp>(op);
  return (isa<PoolOp>(op) || (conv && conv.isDepthwise())) && shapeOf(op->getResult(0)).size() == 4;
}

/// Whether all that a step gives is `tensor`, and that goes to one reader.
static bool givesOnly(const Step &step, Value tensor) {
  Operation *last = step.epilogue ? step.epilogue : step.op;
  return last->getNumResults() == 1 && last->getResult(0) == tensor && tensor.hasOneUse();
}

void Schedule::absorbFeeders(SmallVectorImpl<Step> &ordered, const Options &options) {
  // The steps that end `before` and make the input of `window`, or none.
  auto makersOf = [&](ArrayRef<Step> before, Operation *window) -> ArrayRef<Step> {
    Value whole = window->getOperand(0), inside = whole;
    auto pad = whole.getDefiningOp<PadOp>();
    size_t count = pad ? 2 : 1;
    if (before.size() < count || (pad && !givesOnly(before.back(), whole)))
      return {};
    if (pad)
      inside = pad.getInput();
    const Step &feeder = before[before.size() - count];
    const Shape &shape = shapeOf(inside);
    auto conv = dyn_cast<ConvOp>(feeder.op);
    if (!conv || conv.isDepthwise() || options.runsAlone(conv) || !givesOnly(feeder, inside) ||
        shape[0] != shapeOf(whole)[0] || shape[3] != shapeOf(whole)[3])
      return {};
    Dim bytes = shape[1] * shape[2] * shape[3] * byteWidth(typeOf(whole).getHostType());
    return before.take_back(bytes.estimate(/*size=*/224) >= options.leastBandedBytes ? count : 0);
  };
  SmallVector<Step> merged;
  for (Step &step : ordered) {
    ArrayRef<Step> makers =
        isWindowOnImages(step.op) ? makersOf(merged, step.op) : ArrayRef<Step>();
    if (!makers.empty()) {
      step.feeder = std::make_shared<Step>(makers.front());
      merged.pop_back_n(makers.size());
    }
    merged.push_back(std::move(step));
  }
  ordered = std::move(merged);
}
