//===- FoldGains.cpp - Move a quantization's gain into the scales before it ===//
//
// A *fixed* value is one that depends on the channel alone. Kernels compute those once for many
// rows, so work that moves into them is nearly free.
//
//===----------------------------------------------------------------------===//

#include "itc/Dialect/MIR/IR/Expr.h"
#include "itc/Dialect/MIR/IR/Strided.h"
#include "itc/Dialect/MIR/Transforms/Passes.h"
#include "mlir/IR/Matchers.h"

namespace itc::mir {
#define GEN_PASS_DEF_FOLDGAINSPASS
#include "itc/Dialect/MIR/Transforms/Passes.h.inc"
} // namespace itc::mir

using namespace mlir;
using namespace itc;
using namespace itc::mir;

namespace {
/// `min(limit, input)` or `max(limit, input)`, of an input that nothing else reads.
struct Clamp {
  Value input, limit;
};

class GainFolder {
public:
  GainFolder(MapOp map, ToByteOp op)
      : map(map), op(op), builder(op.getLoc(), op), fixed(map.getChannelValues()) {}
  void run();

private:
  Expr of(Value value) { return {builder, value}; }
  std::optional<Clamp> matchClamp(Value value, bool isUpper) const;
  bool isPositiveConstant(Value value);
  /// `value * gain + offset`, for a fixed gain.
  Expr scaled(Value value, Expr gain, Expr offset);

  MapOp map;
  ToByteOp op;
  ExprBuilder builder;
  DenseSet<Value> fixed;
};
} // namespace

std::optional<Clamp> GainFolder::matchClamp(Value value, bool isUpper) const {
  auto choice = value.getDefiningOp<arith::SelectOp>();
  auto less = choice ? choice.getCondition().getDefiningOp<arith::CmpFOp>() : nullptr;
  if (!less || less.getPredicate() != arith::CmpFPredicate::OLT)
    return std::nullopt;
  Clamp clamp{choice.getFalseValue(), choice.getTrueValue()};
  if (!fixed.contains(clamp.limit) || !clamp.input.hasNUses(2) ||
      less.getLhs() != (isUpper ? clamp.limit : clamp.input) ||
      less.getRhs() != (isUpper ? clamp.input : clamp.limit))
    return std::nullopt;
  return clamp;
}

bool GainFolder::isPositiveConstant(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || !fixed.contains(value))
    return false;
  auto source =
      Strided::of(map.getInputs()[argument.getArgNumber()]).base.getDefiningOp<ConstantOp>();
  if (!source || source.getVariable())
    return false;
  Tensor gains = source.getTensor();
  return llvm::all_of(gains.values<float>(),
                      [](float gain) { return gain > 0 && std::isfinite(gain); });
}

Expr GainFolder::scaled(Value value, Expr gain, Expr offset) {
  Operation *source = value.getDefiningOp();

  if (!isa_and_present<math::FmaOp, arith::MulFOp, arith::AddFOp>(source) || fixed.contains(value))
    return fma(of(value), gain, offset);
  // What others read too is computed anyway.
  auto part = [&](Value operand, Expr factor, Expr rest) {
    return operand.hasOneUse() ? scaled(operand, factor, rest) : fma(of(operand), factor, rest);
  };
  Value lhs = source->getOperand(0), rhs = source->getOperand(1);
  if (fixed.contains(lhs))
    std::swap(lhs, rhs);
  if (isa<arith::AddFOp>(source))
    return part(lhs, gain, part(rhs, gain, offset));
  if (!fixed.contains(rhs))
    return fma(of(value), gain, offset);
  if (auto sum = dyn_cast<math::FmaOp>(source))
    offset = part(sum.getC(), gain, offset);
  return part(lhs, of(rhs) * gain, offset);
}

void GainFolder::run() {
  std::optional<Clamp> range = matchClamp(op.getInput(), /*isUpper=*/true);
  auto level = range ? range->input.getDefiningOp<math::FmaOp>() : nullptr;
  if (!level || !level.getA().hasOneUse() || !isPositiveConstant(level.getB()) ||
      !fixed.contains(level.getC()))
    return;
  Expr gain = of(level.getB()), zero = of(level.getC()), ceiling = of(range->limit);
  Value value = level.getA();
  if (std::optional<Clamp> upper = matchClamp(value, /*isUpper=*/true)) {
    ceiling = min(fma(of(upper->limit), gain, zero), ceiling);
    value = upper->input;
  }
  std::optional<Clamp> lower = matchClamp(value, /*isUpper=*/false);
  Expr result = scaled(lower ? lower->input : value, gain, zero);
  // Rounding to a byte is a ReLU by itself.
  if (lower && !(matchPattern(lower->limit, m_AnyZeroFloat()) &&
                 matchPattern(level.getC(), m_AnyZeroFloat())))
    result = max(fma(of(lower->limit), gain, zero), result);
  op.getInputMutable().assign(min(ceiling, result));
}

namespace {
struct FoldGains : mir::impl::FoldGainsPassBase<FoldGains> {
  void runOnOperation() override {

    getOperation().walk([&](MapOp map) {
      if (!map.getEpilogueSource())
        return;
      for (ToByteOp op : llvm::to_vector(map.getOps<ToByteOp>()))
        GainFolder(map, op).run();
      for (Operation &op : llvm::make_early_inc_range(llvm::reverse(*map.getBody())))
        if (isOpTriviallyDead(&op))
          op.erase();
    });
  }
};
} // namespace
