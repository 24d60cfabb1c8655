//===- HIRToMIR.cpp - Choose layouts, and make weights symbols ------------===//

#include "Lowering.h"
#include "itc/Conversion/Passes.h"
#include "itc/Dialect/HIR/Transforms/Passes.h"
#include "itc/Dialect/HIR/Transforms/Running.h"
#include "itc/Support/Error.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/RegionUtils.h"

namespace itc {
#define GEN_PASS_DEF_CONVERTHIRTOMIRPASS
#include "itc/Conversion/Passes.h.inc"
} // namespace itc

using namespace mlir;
using namespace itc;
using namespace itc::lowering;

/// The axis along which `value` sums to one, or -1 if each element is a probability.
static std::optional<int64_t> probabilityAxisOf(Value value) {
  Operation *op = value.getDefiningOp();
  if (auto softmax = dyn_cast_if_present<hir::SoftmaxOp>(op))
    return softmax.getAxis();
  if (auto unary = dyn_cast_if_present<hir::UnaryOp>(op);
      unary && unary.getKind() == hir::UnaryKind::Sigmoid)
    return -1;
  if (!isa_and_present<hir::CastOp, hir::ReshapeOp, hir::TransposeOp>(op))
    return std::nullopt;
  std::optional<int64_t> axis = probabilityAxisOf(op->getOperand(0));
  if (!axis || *axis < 0)
    return axis;
  if (auto transpose = dyn_cast<hir::TransposeOp>(op))
    return llvm::find(transpose.getPermutation(), *axis) - transpose.getPermutation().begin();
  return hir::reshapedAxis(hir::shapeOf(op->getOperand(0)), hir::shapeOf(value), *axis);
}

static void markProbabilities(func::FuncOp function) {
  for (auto [position, returned] : llvm::enumerate(function.front().getTerminator()->getOperands()))
    if (std::optional<int64_t> axis = probabilityAxisOf(returned))
      function.setResultAttr(position, mir::probabilitiesAttrName,
                             Builder(function).getI64IntegerAttr(*axis));
}

/// Decomposes the named ops that `mir` has no kernel for. A filter that is computed at
/// run time, or a table with no rows, makes no layer.
static void decomposeOthers(func::FuncOp function) {
  auto isWeight = [](Value value) {
    return hir::isConstant(value) && product(hir::shapeOf(value)) != 0;
  };
  auto selects = [&](Operation *op) {
    if (auto resize = dyn_cast<hir::ResizeOp>(op))
      return !hasFewTaps(resize);
    return isa<hir::ConvTransposeOp, hir::RecurrentOp>(op) ||
           (isa<hir::ConvOp>(op) && !isWeight(op->getOperand(1))) ||
           (isa<hir::EmbeddingOp>(op) && !isWeight(op->getOperand(0)));
  };
  if (failed(hir::decompose(function, selects)))
    fail("cannot decompose the ops that have no kernel");
}

/// A list of sizes is about to become work, which must wait until they are bound.
static void sinkSizes(func::FuncOp function) {
  SmallVector<OpOperand *> uses;
  function.walk([&](hir::ConstantOp op) {
    if (!hir::isConstant(op))
      llvm::append_range(uses, llvm::make_pointer_range(op->getUses()));
  });
  for (OpOperand *use : uses)
    use->set(OpBuilder(use->getOwner()).clone(*use->get().getDefiningOp())->getResult(0));
}

static void lowerOp(Operation *op, Weights &weights) {
  ExprBuilder builder(op->getLoc(), op);
  if (auto require = dyn_cast<hir::RequireOp>(op)) {
    mir::RequireOp::create(builder, require.getConditionAttr(), require.getMessageAttr());
  } else if (!op->use_empty()) {
    op->getResult(0).replaceAllUsesWith(
        llvm::TypeSwitch<Operation *, Value>(op)
            .Case<hir::UnaryOp, hir::BinaryOp, hir::CompareOp, hir::SelectOp, hir::CastOp>(
                [&](auto) { return lowerElementwise(builder, op); })
            .Case<hir::MatMulOp, hir::ConvOp, hir::EmbeddingOp>(
                [&](auto layer) { return lower(builder, layer, weights); })
            .Case<hir::AttentionOp, hir::BroadcastOp, hir::ConcatOp, hir::ConstantOp, hir::GatherOp,
                  hir::IotaOp, hir::NormOp, hir::PadOp, hir::PoolOp, hir::ReduceOp, hir::ReshapeOp,
                  hir::ResizeOp, hir::ScanOp, hir::ScatterOp, hir::SliceOp, hir::SoftmaxOp,
                  hir::SortOp, hir::TransposeOp>(
                [&](auto typed) { return lower(builder, typed); }));
  }
  op->erase();
}

static int64_t countOriginalBytes(ModuleOp module) {
  DenseSet<Attribute> seen;
  auto pruned = module->getAttrOfType<IntegerAttr>(hir::HIRDialect::prunedAttrName);
  int64_t numbers = pruned ? pruned.getInt() : 0;
  auto count = [&](Attribute value, hir::TensorType type) {
    if (isFloat(type.getHostType()) && seen.insert(value).second)
      numbers += product(type.getShape()).estimate();
  };
  module.walk([&](mir::WeightOp op) { count(op.getValue(), op.getType()); });
  module.walk([&](mir::ConstantOp op) { count(op.getValue(), op.getType()); });
  return numbers * byteWidth(ElementType::F32);
}

void itc::convertToMIR(ModuleOp module) {
  module.getContext()->loadDialect<mir::MIRDialect>();
  func::FuncOp function = hir::getMainFunction(module);
  SmallVector<Operation *> ops;
  auto collect = [&](bool iotas) {
    function.walk([&](Operation *op) {
      if (isa<hir::HIRDialect>(op->getDialect()) && isa<hir::IotaOp>(op) == iotas &&
          !isa<hir::BindSizeOp, hir::IfOp, hir::WhileOp, hir::YieldOp>(op))
        ops.push_back(op);
    });
  };
  markProbabilities(function);
  decomposeOthers(function);
  sinkSizes(function);
  collect(/*iotas=*/false);
  collect(/*iotas=*/true);

  Weights weights(module);
  for (Operation *op : ops)
    lowerOp(op, weights);

  IRRewriter rewriter(module.getContext());
  std::ignore = runRegionDCE(rewriter, function.getBody());
  DominanceInfo dominance(function);
  eliminateCommonSubExpressions(rewriter, dominance, function);
  if (!module->hasAttr(mir::originalBytesAttrName))
    module->setAttr(mir::originalBytesAttrName,
                    rewriter.getI64IntegerAttr(countOriginalBytes(module)));
  hir::releaseUnusedWeights(module);
}

namespace {
struct ConvertHIRToMIR : itc::impl::ConvertHIRToMIRPassBase<ConvertHIRToMIR> {
  void runOnOperation() override {
    if (failed(diagnoseErrors(getOperation(), [&] { convertToMIR(getOperation()); })))
      signalPassFailure();
  }
};
} // namespace
