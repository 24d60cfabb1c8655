//===- Schedule.cpp - Kernels in order, and where their tensors lie -------===//

#include "Schedule.h"

#include "itc/Dialect/MIR/IR/MapBuilder.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;
using namespace itc::mir;

Dim codegen::byteSizeOf(Value tensor) {
  return product(shapeOf(tensor)) * byteWidth(typeOf(tensor).getHostType());
}

Schedule::Schedule(func::FuncOp function) {
  Block &block = function.front();
  for (Operation &op : block)
    if (isa<PadOp, ConcatOp, ScatterOp, TapOp>(op))
      placeParts(&op);

  DenseSet<Operation *> absorbed;
  for (MapOp map : block.getOps<MapOp>())
    if (Value source = map.getEpilogueSource())
      absorbed.insert(source.getDefiningOp());
  for (Operation &op : block) {
    if (absorbed.contains(&op) || isa<ConstantOp, ViewOp, ConcatOp, RequireOp, func::ReturnOp>(op))
      continue;
    auto map = dyn_cast<MapOp>(op);
    Value source = map ? map.getEpilogueSource() : Value();
    steps.push_back(source ? Step{source.getDefiningOp(), map} : Step{&op, nullptr});
  }
  assignSlots(function);
}

/// Whether a part's producer can write it into `whole`, and its other users can
/// read it from there.
static bool canPlace(OpOperand &part, Operation *whole) {
  Value value = part.get();
  if (!isa_and_present<MapOp, MatMulOp, ConvOp, PoolOp, BatchMatMulOp, AttentionOp>(
          value.getDefiningOp()))
    return false;
  // A tap or a scatter changes its tensor, and a convolution reads across adjacent pixels.
  bool keepsPixels =
      !isa<ScatterOp, TapOp>(whole) && shapeOf(value).back() == shapeOf(whole->getResult(0)).back();
  return llvm::all_of(value.getUses(), [&](OpOperand &use) {
    return &use == &part || (keepsPixels && isa<MapOp, ConvOp, PoolOp, MatMulOp>(use.getOwner()));
  });
}

void Schedule::placeParts(Operation *whole) {
  Value result = whole->getResult(0);
  Shape starts(shapeOf(result).size());
  if (auto pad = dyn_cast<PadOp>(whole))
    starts = pad.getLow();
  size_t parts = isa<ConcatOp>(whole) ? whole->getNumOperands() : 1;
  for (OpOperand &part : whole->getOpOperands().take_front(parts)) {
    if (!canPlace(part, whole)) {
      mir::ExprBuilder builder(whole->getLoc(), whole);
      part.set(buildCopy(builder, part.get()));
    }
    const Shape &shape = shapeOf(part.get());
    placed[part.get()] = {result, Layout::dense(shapeOf(result)).slice(starts, shape)};
    if (auto concat = dyn_cast<ConcatOp>(whole))
      starts[concat.getAxis()] = starts[concat.getAxis()] + shape[concat.getAxis()];
  }
}

Strided Schedule::locate(Value value) const {
  auto inside = placed.find(value);
  return inside == placed.end() ? Strided::of(value) : inside->second;
}

/// The tensors that a step reads or writes in memory.
static SmallVector<Value> touchedBy(Step step) {
  SmallVector<Value> values;
  for (Operation *root : {step.op, step.epilogue.getOperation()})
    if (root)
      root->walk([&](Operation *op) {
        for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults()))
          if (isa<hir::TensorType>(value.getType()) &&
              !(step.epilogue && value == step.op->getResult(0)))
            values.push_back(value);
      });
  return values;
}

void Schedule::assignSlots(func::FuncOp function) {
  struct Lifetime {
    size_t first, last;
  };
  llvm::MapVector<Value, Lifetime> lifetimes;
  for (auto [time, step] : llvm::enumerate(steps))
    for (Value value : touchedBy(step))
      if (Value base = locate(value).base;
          base.getDefiningOp() && !base.getDefiningOp<ConstantOp>())
        lifetimes.try_emplace(base, Lifetime{time, time}).first->second.last = time;
  for (Value returned : function.front().getTerminator()->getOperands())
    lifetimes.erase(locate(returned).base);

  // Of the free slots, take the one nearest in size. Among equals, the one that was
  // used last is the likeliest to be in a cache.
  struct Use {
    int64_t bytes;
    size_t last;
  };
  SmallVector<Use> uses;
  for (const auto &[tensor, lifetime] : lifetimes) {
    int64_t bytes = byteSizeOf(tensor).estimate();
    auto cost = [&](size_t slot) {
      return std::pair(std::max<int64_t>(bytes - uses[slot].bytes, 0), ~uses[slot].last);
    };
    size_t best = slots.size();
    for (size_t slot = 0; slot < slots.size(); ++slot)
      if (uses[slot].last < lifetime.first && (best == slots.size() || cost(slot) < cost(best)))
        best = slot;
    if (best == slots.size()) {
      slots.emplace_back();
      uses.push_back({});
    }
    slots[best].push_back(tensor);
    uses[best] = {std::max(uses[best].bytes, bytes), lifetime.last};
  }
}
