//===- Narrow.cpp - Skips the rows that cannot reach an output ------------===//
//
// Each op says which axis of each operand an axis of its result runs along. One
// rewrite reads that to move a slice from the result to the operands.
//
//===----------------------------------------------------------------------===//

#include "itc/Dialect/HIR/IR/Emitter.h"
#include "itc/Dialect/HIR/IR/SourceNames.h"
#include "itc/Dialect/HIR/Transforms/Passes.h"

#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace itc::hir {

#define GEN_PASS_DEF_NARROWPASS
#include "itc/Dialect/HIR/Transforms/Passes.h.inc"

namespace {

/// An axis of an operand.
struct Source {
  unsigned operand;
  int64_t axis;
};

/// The axes that an axis of a result runs along, such that each of its entries
/// needs only the same entry of theirs. Null if the op mixes the entries.
using Sources = std::optional<SmallVector<Source>>;

/// The arguments of a slice.
struct Region {
  Shape starts;
  Extents steps;
  Shape shape;
};

} // namespace

/// The same axis of `operands`, unless they are broadcast along it.
static Sources alongSameAxis(Operation *op, int64_t axis, ArrayRef<int64_t> operands) {
  SmallVector<Source> sources;
  for (unsigned operand : operands)
    if (operand < op->getNumOperands() &&
        shapeOf(op->getOperand(operand))[axis] == shapeOf(op->getResult(0))[axis])
      sources.push_back({operand, axis});
  return sources;
}

static Sources sourcesOf(Operation *op, int64_t axis) {
  if (op->hasTrait<Elementwise>() || isa<BroadcastOp>(op))
    return alongSameAxis(op, axis, axisRange(0, op->getNumOperands()));

  int64_t last = typeOf(op->getResult(0)).getRank() - 1;
  auto alongIf = [&](bool condition, ArrayRef<int64_t> operands) {
    return condition ? alongSameAxis(op, axis, operands) : std::nullopt;
  };
  auto alongInput = [](int64_t inputAxis) { return SmallVector<Source>{{0, inputAxis}}; };
  return llvm::TypeSwitch<Operation *, Sources>(op)
      .Case([&](NormOp) { return alongIf(axis != last, {0}); })
      .Case([&](SoftmaxOp softmax) {
        return alongIf(axis != static_cast<int64_t>(softmax.getAxis()), {0});
      })
      .Case([&](MatMulOp matmul) {
        bool sharesRhs = typeOf(matmul.getRhs()).getRank() == 2;
        return alongIf(axis == last - 1 || (axis < last && sharesRhs), {0});
      })
      .Case([&](AttentionOp) { return alongIf(axis == 2, {/*query*/ 0, /*mask*/ 3}); })
      .Case([&](TransposeOp transpose) { return alongInput(transpose.getPermutation()[axis]); })
      .Case([&](ReshapeOp reshape) -> Sources {
        if (auto source = reshapedAxis(shapeOf(reshape), shapeOf(reshape.getInput()), axis))
          return alongInput(*source);
        return std::nullopt;
      })
      .Default(Sources());
}

/// The part of each operand of `op` that `slice` of its result needs.
static std::optional<SmallVector<Region>> neededRegions(Operation *op, SliceOp slice) {
  SmallVector<Region> regions;
  for (Value operand : op->getOperands()) {
    const Shape &shape = shapeOf(operand);
    regions.push_back({Shape(shape.size(), 0), Extents(shape.size(), 1), shape});
  }
  for (int64_t axis : axisRange(0, slice.getType().getRank())) {
    if (slice.keeps(axis))
      continue;
    Sources sources = sourcesOf(op, axis);
    if (!sources)
      return std::nullopt;
    for (auto [operand, sourceAxis] : *sources) {
      regions[operand].starts[sourceAxis] = slice.getStarts()[axis];
      regions[operand].steps[sourceAxis] = slice.getSteps()[axis];
      regions[operand].shape[sourceAxis] = shapeOf(slice)[axis];
    }
  }
  return regions;
}

static LogicalResult narrowProducer(SliceOp slice, PatternRewriter &rewriter) {
  Operation *producer = slice.getInput().getDefiningOp();
  auto isSameSlice = [&](Operation *user) {
    auto other = dyn_cast<SliceOp>(user);
    return other && other.getType() == slice.getType() &&
           other.getProperties() == slice.getProperties();
  };
  if (!producer || producer->getDialect() != slice->getDialect() ||
      producer->getNumResults() != 1 || !llvm::all_of(producer->getUsers(), isSameSlice) ||
      !canHoist(slice, producer))
    return failure();
  std::optional<SmallVector<Region>> regions = neededRegions(producer, slice);
  if (!regions)
    return failure();

  rewriter.setInsertionPoint(producer);
  Emitter emit(rewriter, producer->getLoc());
  SmallVector<Value> operands;
  for (auto [operand, region] : llvm::zip_equal(producer->getOperands(), *regions))
    operands.push_back(emit.slice(operand, region.starts, region.steps, region.shape));
  Value narrowed = emit.recreate(producer, operands, shapeOf(slice));
  for (Operation *user : llvm::to_vector(producer->getUsers()))
    rewriter.replaceOp(user, narrowed);
  // At once, so that the new slices may be all the uses of its operands.
  rewriter.eraseOp(producer);
  return success();
}

namespace {

struct NarrowPass : impl::NarrowPassBase<NarrowPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(narrowProducer);
    if (failed(applyPatternsGreedily(getOperation(), std::move(patterns), keepingNames())))
      signalPassFailure();
  }
};

} // namespace
} // namespace itc::hir
