//===- Unpad.cpp - Skip the padding of a batch of sequences ---------------===//
//
// A *token tensor* is `[B, S, ...]`. Packed, it is `[1, N, ...]`, where N counts each sequence
// up to its last live position. Layers and maps treat each token alike, and so run on the packed
// form as they are. Attention is told where each sequence starts.
//
//===----------------------------------------------------------------------===//

#include "TokenFlow.h"
#include "itc/Dialect/MIR/IR/MapBuilder.h"
#include "itc/Dialect/MIR/Transforms/Passes.h"

#include "mlir/Transforms/RegionUtils.h"

namespace itc::mir {
#define GEN_PASS_DEF_UNPADPASS
#include "itc/Dialect/MIR/Transforms/Passes.h.inc"
} // namespace itc::mir

using namespace mlir;
using namespace itc;
using namespace itc::mir;
using vector::CombiningKind;

static constexpr StringLiteral tokensName = "live_tokens";

namespace {
class Packer {
public:
  Packer(const TokenFlow &flow, ExprBuilder &builder);

  void rewrite(Operation *op);
  /// The padded form of a result of a rewritten op, with zeros for the padding.
  Value unpack(Value value);

private:
  Value measureLengths();
  Value pack(Value value);
  Value packHeads(Value heads);
  Shape packedShape(const Shape &shape) const {
    return hir::withExtent(hir::withExtent(shape, 0, 1), 1, tokens);
  }
  hir::TensorType packedType(Value value) const {
    return typeOf(value).withShape(packedShape(shapeOf(value)));
  }
  hir::TensorType integers(const Shape &shape) const {
    return hir::TensorType::get(builder.getContext(), shape, ElementType::I64);
  }

  const TokenFlow &flow;
  ExprBuilder &builder;
  Dim tokens = Dim::symbol(tokensName.str());
  /// Where each sequence starts, and then N. For each token, its sequence and its position.
  Value starts, sequences, positions;
  DenseMap<Value, Value> packed;
};
} // namespace

/// `value` as `[B, S]`, given the axis that runs along the positions. It repeats along the others.
static Value asPlane(ExprBuilder &builder, const TokenFlow &flow, Value value, int64_t axis) {
  auto [base, layout] = Strided::of(value);
  return Strided{
      base, {{flow.batch, flow.length}, {layout.strides[0], layout.strides[axis]}, layout.offset}}
      .build(builder);
}

Value Packer::measureLengths() {
  // A key this far below a visible one has no weight at all in floats.
  constexpr double hidden = -5000, visible = -100;
  SmallVector<Value> planes{asPlane(builder, flow, flow.mask, 3)};
  for (Value factor : flow.factors)
    planes.push_back(asPlane(builder, flow, factor, 1));
  auto body = [&](Exprs in) {
    Expr position = indexAlong(builder, 1), end = select(in[0] <= hidden, 0, position + 1);
    for (Expr factor : in.drop_front())
      end = select(equal(factor, 0), end, position + 1);
    Expr last = reduce(builder, CombiningKind::MAXSI, end);
    // With no visible key, attention mixes all positions.
    Expr isMasked = reduce(builder, CombiningKind::MAXIMUMF, in[0]) > visible;
    return SmallVector<Expr>{select(isMasked, last, sizeOf(builder, flow.length))};
  };
  return buildMap(builder, {flow.batch, flow.length}, /*axis=*/1, planes, integers({flow.batch, 1}),
                  body)
      .getResult(0);
}

Packer::Packer(const TokenFlow &flow, ExprBuilder &builder) : flow(flow), builder(builder) {
  auto dims = [&](const Shape &shape) { return hir::DimsAttr::get(builder.getContext(), shape); };
  Value lengths = buildReshape(builder, measureLengths(), {flow.batch});
  Value shifted = PadOp::create(builder, integers({flow.batch + 1}), lengths, dims({1}),
                                builder.getF64FloatAttr(0));
  starts = ScanOp::create(builder, shifted.getType(), CombiningKind::ADD, shifted, /*axis=*/0);
  hir::BindSizeOp::create(builder, builder.getStringAttr(tokensName),
                          Strided{starts, {{}, {}, flow.batch}}.build(builder),
                          dims({flow.batch * flow.length}));

  // Bisection would need a loop, and batches are small beside the work that follows.
  Value ends = Strided{starts, {{flow.batch}, {1}, 1}}.build(builder);
  Type column = integers({tokens, 1});
  MapOp places =
      buildMap(builder, {tokens, flow.batch}, /*axis=*/1, ends, {column, column}, [&](Exprs in) {
        Expr token = indexAlong(builder, 0), isBefore = in[0] <= token;
        return SmallVector<Expr>{
            reduce(builder, CombiningKind::ADD,
                   isBefore.convert<arith::ExtUIOp>(builder.getI64Type())),
            token - reduce(builder, CombiningKind::MAXSI, select(isBefore, in[0], 0))};
      });
  sequences = places.getResult(0);
  positions = places.getResult(1);
}

/// Gathers the live tokens of a tensor that is `[B, S, ...]`, or is broadcast to that.
Value Packer::pack(Value value) {
  const Shape &shape = shapeOf(value);
  if (shape[0] == 1 && shape[1] == 1)
    return value;
  if (Value known = packed.lookup(value))
    return known;
  Shape column = hir::shapeAlong(std::ssize(shape), 1, tokens);
  SmallVector<Value> places{buildReshape(builder, sequences, column),
                            buildReshape(builder, positions, column)};
  return packed[value] = buildMap(builder, packedType(value), places, [&](Exprs in) {
           // An axis of extent 1 has no stride, so any index along it is in range.
           SmallVector<Expr> indices(in);
           for (int64_t axis = 2; axis < std::ssize(shape); ++axis)
             indices.push_back(indexAlong(builder, axis));
           return elementOf(builder, value, indices);
         });
}

Value Packer::packHeads(Value heads) {
  auto [base, layout] = Strided::of(heads);
  layout.sizes[0] = 1;
  layout.sizes[2] = tokens;
  return Strided{pack(base), {layout.sizes, layout.strides, layout.offset}}.build(builder);
}

void Packer::rewrite(Operation *op) {
  builder.setInsertionPoint(op);
  if (auto view = dyn_cast<ViewOp>(op)) {
    Layout layout = Strided::of(view).layout;
    packed[view] =
        Strided{pack(view.getInput()), {packedShape(layout.sizes), layout.strides, layout.offset}}
            .build(builder);
    return;
  }
  if (auto attention = dyn_cast<AttentionOp>(op)) {
    Value query = packHeads(attention.getQuery()), key = packHeads(attention.getKey());
    Value value = packHeads(attention.getValue());
    packed[attention] = PackedAttentionOp::create(
        builder, packedType(attention), query, key, value, asPlane(builder, flow, flow.mask, 3),
        starts, attention.getScaleAttr(), attention.getWordsAttr());
    return;
  }
  auto operands =
      llvm::map_to_vector(op->getOperands(), [&](Value operand) { return pack(operand); });
  Operation *copy = builder.clone(*op);
  copy->setOperands(operands);
  for (auto [before, after] : llvm::zip(op->getResults(), copy->getResults())) {
    after.setType(packedType(before));
    packed[before] = after;
  }
  if (auto map = dyn_cast<MapOp>(copy))
    map.setDomainAttr(hir::DimsAttr::get(builder.getContext(), packedShape(map.getShape())));
}

Value Packer::unpack(Value value) {
  builder.setInsertionPointAfterValue(value);
  int64_t rank = typeOf(value).getRank();
  auto bounds = [&](int64_t offset) {
    return Strided{starts,
                   {hir::shapeAlong(rank, 0, flow.batch), hir::shapeAlong(rank, 0, 1), offset}}
        .build(builder);
  };
  return buildMap(builder, typeOf(value), {bounds(0), bounds(1)}, [&](Exprs in) {
    // Every sequence has a live token.
    Expr token = in[0] + indexAlong(builder, 1);
    SmallVector<Expr> indices{in[0] - in[0], min(token, in[1] - 1)};
    for (int64_t axis = 2; axis < rank; ++axis)
      indices.push_back(indexAlong(builder, axis));
    return select(token < in[1], elementOf(builder, packed.at(value), indices), 0);
  });
}

namespace {
struct Unpad : mir::impl::UnpadPassBase<Unpad> {
  void runOnOperation() override {
    std::optional<TokenFlow> flow = TokenFlow::trace(getOperation());
    if (!flow)
      return;
    Operation *first = flow->ops.front();
    for (Operation *op : flow->prerequisites)
      op->moveBefore(first);
    ExprBuilder builder(first->getLoc(), first);
    Packer packer(*flow, builder);
    for (Operation *op : flow->ops)
      packer.rewrite(op);
    // The old ops die, once what else reads them reads the padded forms instead.
    for (Value exit : flow->exits)
      exit.replaceAllUsesWith(packer.unpack(exit));
    IRRewriter rewriter(&getContext());
    std::ignore = runRegionDCE(rewriter, getOperation().getBody());
  }
};
} // namespace
