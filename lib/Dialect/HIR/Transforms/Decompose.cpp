//===- Decompose.cpp - Defines the named ops by primitives ----------------===//

#include "Decompose.h"
#include "itc/Dialect/HIR/IR/Evaluate.h"
#include "itc/Dialect/HIR/Transforms/Passes.h"

#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace itc::hir {

#define GEN_PASS_DEF_DECOMPOSEPASS
#include "itc/Dialect/HIR/Transforms/Passes.h.inc"

static Value addBias(Emitter &emit, Value value, Value bias, int64_t axis) {
  if (!bias)
    return value;
  return emit.add(value,
                  emit.reshape(bias, shapeAlong(typeOf(value).getRank(), axis, shapeOf(bias)[0])));
}

static Value expand(Emitter &emit, MatMulOp op) {
  int64_t rank = op.getType().getRank();
  // [..., M, K, 1] times [..., 1, K, N], summed over K.
  Shape lhs = shapeOf(op.getLhs()), rhs = shapeOf(op.getRhs());
  lhs.push_back(1);
  rhs.insert(rhs.end() - 2, rank + 1 - std::ssize(rhs), 1);
  Value terms = emit.mul(emit.reshape(op.getLhs(), lhs), emit.reshape(op.getRhs(), rhs));
  Value sums = emit.reshape(emit.reduce(ReduceKind::Sum, terms, {rank - 1}), shapeOf(op));
  return addBias(emit, sums, op.getBias(), rank - 1);
}

/// What each tap of a convolution or a pool reads for each result:
/// `[N, C, window..., result...]`.
template <typename Op>
static Value gatherWindows(Emitter &emit, Op op, const Shape &window, double padding) {
  const Shape &input = shapeOf(op.getInput());
  int64_t spatialRank = std::ssize(window), rank = 2 + 2 * spatialRank;
  Shape low{0, 0}, high{0, 0};
  SmallVector<Value> indices{emit.iota(rank, 0, input[0]), emit.iota(rank, 1, input[1])};
  for (int64_t axis : axisRange(0, spatialRank)) {
    const Dim &count = shapeOf(op)[2 + axis];
    int64_t stride = op.getStrides()[axis], dilation = op.getDilations()[axis];
    Dim reach = (count - 1) * stride + (window[axis] - 1) * dilation + 1;
    low.push_back(op.getLow()[axis]);
    high.push_back(max(reach - low.back() - input[2 + axis], 0));

    Value tap = emit.iota(rank, 2 + axis, window[axis]);
    Value position = emit.iota(rank, 2 + spatialRank + axis, count);
    indices.push_back(emit.add(emit.mul(position, emit.size(stride, position)),
                               emit.mul(tap, emit.size(dilation, tap))));
  }
  return emit.gather(emit.pad(op.getInput(), low, high, padding), indices);
}

static Value expand(Emitter &emit, ConvOp op) {
  const Shape &filter = shapeOf(op.getFilter()), &result = shapeOf(op);
  Dim groups = static_cast<int64_t>(op.getGroups());
  Dim taps = product(std::span(filter).subspan(1));
  Value windows = gatherWindows(emit, op, Shape(filter.begin() + 2, filter.end()), 0);
  Value sums = emit.matmul(
      emit.reshape(op.getFilter(), {1, groups, floorDiv(filter[0], groups), taps}),
      emit.reshape(windows, {result[0], groups, taps, product(std::span(result).subspan(2))}));
  return addBias(emit, emit.reshape(sums, result), op.getBias(), 1);
}

static Value expand(Emitter &emit, PoolOp op) {
  auto padding = identityOf(op.getKind(), ElementType::F32).at<double>(0);
  Value windows = gatherWindows(emit, op, toShape(op.getWindow()), padding);
  Value pooled = emit.reduce(op.getKind(), windows, axisRange(2, op.getType().getRank()));
  return emit.reshape(pooled, shapeOf(op));
}

static Value expand(Emitter &emit, ResizeOp op) {
  auto axis = static_cast<int64_t>(op.getAxis());
  Value taps = emit.take(op.getInput(), op.getIndices(), axis);
  Shape aligned(typeOf(taps).getRank(), 1);
  llvm::copy(shapeOf(op.getWeights()), aligned.begin() + axis);
  Value terms = emit.mul(taps, emit.reshape(op.getWeights(), aligned));
  return emit.reshape(emit.reduce(ReduceKind::Sum, terms, {axis + 1}), shapeOf(op));
}

static Value expand(Emitter &emit, AttentionOp op) {
  Value scores = emit.matmul(op.getQuery(), emit.swapAxes(op.getKey(), 2, 3));
  scores = emit.mul(scores, emit.scalar(op.getScale().convertToDouble(), scores));
  if (op.getMask())
    scores = emit.add(scores, op.getMask());
  return emit.matmul(emit.softmax(scores, 3), op.getValue());
}

static Value expand(Emitter &emit, SoftmaxOp op) {
  auto axis = static_cast<int64_t>(op.getAxis());
  Value largest = emit.reduce(ReduceKind::Max, op.getInput(), {axis});
  Value powers = emit.unary(UnaryKind::Exp, emit.sub(op.getInput(), largest));
  return emit.div(powers, emit.reduce(ReduceKind::Sum, powers, {axis}));
}

static Value expand(Emitter &emit, NormOp op) {
  int64_t axis = op.getType().getRank() - 1;
  Value x = op.getInput();
  if (op.getCentered())
    x = emit.sub(x, emit.mean(x, {axis}));
  Value power = emit.mean(emit.mul(x, x), {axis});
  Value epsilon = emit.scalar(op.getEpsilon().convertToDouble(), x);
  return emit.div(x, emit.unary(UnaryKind::Sqrt, emit.add(power, epsilon)));
}

static Value expand(Emitter &emit, EmbeddingOp op) {
  return emit.take(op.getTable(), op.getIndices(), 0);
}

namespace {

struct Expansion : OpTraitRewritePattern<Named> {
  Expansion(MLIRContext *context, function_ref<bool(Operation *)> selects)
      : OpTraitRewritePattern(context), selects(selects) {}

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    if (selects && !selects(op))
      return failure();
    Emitter emit(rewriter, op->getLoc());
    llvm::TypeSwitch<Operation *>(op)
        .Case<AttentionOp, ConvOp, ConvTransposeOp, EmbeddingOp, MatMulOp, NormOp, PoolOp,
              RecurrentOp, ResizeOp, SoftmaxOp>(
            [&](auto named) { rewriter.replaceOp(op, expand(emit, named)); });
    return success();
  }

  function_ref<bool(Operation *)> selects;
};

} // namespace

LogicalResult decompose(Operation *root, function_ref<bool(Operation *)> selects) {
  RewritePatternSet patterns(root->getContext());
  patterns.add<Expansion>(root->getContext(), selects);
  if (!selects)
    return applyPatternsGreedily(root, std::move(patterns));
  SmallVector<Operation *> ops;
  root->walk([&](Operation *op) {
    if (selects(op))
      ops.push_back(op);
  });
  return applyOpPatternsGreedily(
      ops, std::move(patterns),
      GreedyRewriteConfig().setStrictness(GreedyRewriteStrictness::ExistingAndNewOps));
}

namespace {

struct DecomposePass : impl::DecomposePassBase<DecomposePass> {
  void runOnOperation() override {
    if (failed(decompose(getOperation())))
      signalPassFailure();
  }
};

} // namespace
} // namespace itc::hir
