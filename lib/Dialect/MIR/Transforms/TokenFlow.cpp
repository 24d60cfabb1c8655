//===- TokenFlow.cpp - The work whose padding cannot reach an output ------===//

#include "TokenFlow.h"

using namespace mlir;
using namespace itc;
using namespace itc::mir;

namespace {
class Tracer : public TokenFlow {
public:
  bool run(Block &block);

private:
  bool isTokens(const Shape &shape) const {
    return shape.size() > 2 && shape[0] == batch && shape[1] == length &&
           toExtents(ArrayRef(shape).drop_front(2));
  }
  bool isInside(Value value) const { return ops.contains(value.getDefiningOp()); }
  bool readsInside(Operation *op) const;
  bool staysInToken(Value view, std::optional<int64_t> positionAxis) const;
  bool hidesSameKeys(AttentionOp op) const;
  Value factorOf(MapOp map) const;
  bool joins(Operation *op) const;
  bool ignoresPadding(OpOperand &use);
  bool findPrerequisites(Block &block);
};
} // namespace

bool Tracer::readsInside(Operation *op) const {
  return llvm::any_of(op->getOperands(), [&](Value operand) { return isInside(operand); });
}

/// Whether a view of a token tensor keeps the sequences on its first axis and the positions on
/// `positionAxis`, and otherwise moves within a token. Without that axis it reads position 0.
bool Tracer::staysInToken(Value view, std::optional<int64_t> positionAxis) const {
  auto [base, layout] = Strided::of(view);
  if (!isTokens(shapeOf(base)) || layout.rank() <= positionAxis.value_or(0))
    return false;
  Dim width = product(ArrayRef(shapeOf(base)).drop_front(2)), last = layout.offset;
  for (int64_t axis = 1; axis < layout.rank(); ++axis) {
    if (axis == positionAxis ? layout.sizes[axis] != length || layout.strides[axis] != width
                             : !layout.strides[axis].isNonNegative())
      return false;
    if (axis != positionAxis)
      last = last + (layout.sizes[axis] - 1) * layout.strides[axis];
  }
  return layout.sizes[0] == batch && (batch == 1 || layout.strides[0] == length * width) &&
         last.constant() && hir::provablyLess(last, width);
}

bool Tracer::hidesSameKeys(AttentionOp op) const {
  if (!op.getMask())
    return false;
  Strided own = Strided::of(op.getMask()), first = Strided::of(mask);
  return own.base == first.base && own.layout.strides == first.layout.strides &&
         own.layout.offset == first.layout.offset && staysInToken(op.getKey(), 2) &&
         staysInToken(op.getValue(), 2);
}

/// For a map that multiplies tokens by one number each from elsewhere, those numbers.
Value Tracer::factorOf(MapOp map) const {
  auto product = map.getYielded().front().getDefiningOp<arith::MulFOp>();
  if (map.getNumResults() != 1 || !product || !isTokens(map.getShape()) ||
      !llvm::all_of(product->getOperands(), llvm::IsaPred<BlockArgument>))
    return {};
  for (Value operand : product->getOperands()) {
    Value factor = map.getInputs()[cast<BlockArgument>(operand).getArgNumber()];
    Layout layout = Strided::of(factor).layout;
    if (!isInside(factor) && layout.sizes[1] == length &&
        llvm::all_of(ArrayRef(layout.strides).drop_front(2),
                     [](const Dim &stride) { return stride == 0; }))
      return factor;
  }
  return {};
}

bool Tracer::joins(Operation *op) const {
  if (auto attention = dyn_cast<AttentionOp>(op))
    return isTokens(shapeOf(attention)) && hidesSameKeys(attention) &&
           staysInToken(attention.getQuery(), 2);
  if (auto product = dyn_cast<MatMulOp>(op))
    return isTokens(shapeOf(product));
  if (auto view = dyn_cast<ViewOp>(op))
    return readsInside(op) && isTokens(shapeOf(view)) && staysInToken(view, 1);
  auto map = dyn_cast<MapOp>(op);
  if (!map || !readsInside(op) || !isTokens(map.getShape()) || map.getAxis().value_or(2) < 2 ||
      !map.getOps<ElementOp>().empty() || !map.getOps<IndexOp>().empty())
    return false;
  // A product with a mask is where padding ends, unless more layers follow it.
  return !factorOf(map) || llvm::all_of(map->getUsers(), [](Operation *user) {
    return isa<MatMulOp>(user) ||
           (isa<MapOp>(user) && cast<MapOp>(user).getAxis().value_or(2) >= 2);
  });
}

bool Tracer::ignoresPadding(OpOperand &use) {
  Operation *user = use.getOwner();
  if (auto view = dyn_cast<ViewOp>(user))
    return staysInToken(view, std::nullopt) ||
           llvm::all_of(view->getUses(), [&](OpOperand &next) { return ignoresPadding(next); });
  if (auto attention = dyn_cast<AttentionOp>(user))
    return (&use == &attention.getKeyMutable() || &use == &attention.getValueMutable() ||
            ops.contains(user)) &&
           hidesSameKeys(attention);
  Value factor = isa<MapOp>(user) && isInside(use.get()) ? factorOf(cast<MapOp>(user)) : Value();
  if (factor)
    factors.insert(factor);
  return factor != nullptr;
}

bool Tracer::findPrerequisites(Block &block) {
  llvm::SetVector<Operation *> needed;
  auto need = [&](Value value) {
    if (Operation *op = value.getDefiningOp(); op && !op->isBeforeInBlock(ops.front()))
      needed.insert(op);
  };
  need(mask);
  llvm::for_each(factors, need);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (size_t next = 0; next < needed.size(); ++next) {
    // A `mir.element` must stay below the check of its indices.
    auto map = dyn_cast<MapOp>(needed[next]);
    if (ops.contains(needed[next]) ||
        (map ? !map.getOps<ElementOp>().empty() : !isa<ConstantOp, ViewOp>(needed[next])))
      return false;
    llvm::for_each(needed[next]->getOperands(), need);
  }
  prerequisites = llvm::filter_to_vector(llvm::make_pointer_range(block),
                                         [&](Operation *op) { return needed.contains(op); });
  return true;
}

bool Tracer::run(Block &block) {
  for (Operation &op : block)
    if (joins(&op))
      ops.insert(&op);
  if (llvm::none_of(ops, llvm::IsaPred<AttentionOp>))
    return false;
  auto feedsOnlyInside = [&](Operation *user) {
    return ops.contains(user) ||
           (isa<ViewOp>(user) &&
            llvm::all_of(user->getUsers(), [&](Operation *next) { return ops.contains(next); }));
  };
  for (Operation *op : ops)
    for (OpOperand &use : op->getUses()) {
      if (ops.contains(use.getOwner()))
        continue;
      if (use.getOwner()->getBlock() != &block || !ignoresPadding(use))
        return false;
      if (!feedsOnlyInside(use.getOwner()))
        exits.insert(use.get());
    }
  return findPrerequisites(block);
}

std::optional<TokenFlow> TokenFlow::trace(func::FuncOp function) {
  auto attentions = function.getOps<AttentionOp>();
  if (attentions.empty() || !(*attentions.begin()).getMask() ||
      !function.getOps<hir::BindSizeOp>().empty())
    return std::nullopt;
  Tracer tracer;
  tracer.mask = (*attentions.begin()).getMask();
  Layout layout = Strided::of(tracer.mask).layout;
  tracer.batch = layout.sizes[0];
  tracer.length = layout.sizes[3];
  if (layout.strides[1] != 0 || layout.strides[2] != 0 || layout.strides[3] == 0 ||
      !tracer.run(function.front()))
    return std::nullopt;
  return tracer;
}
