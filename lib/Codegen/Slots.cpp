//===- Slots.cpp - Sharing memory between tensors -------------------------===//

#include "Schedule.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;
using namespace itc::mir;

/// The tensors that a step reads or writes in memory.
static SmallVector<Value> touchedBy(const Step &step) {
  SmallVector<Operation *> ops = step.getOps(), roots = ops;
  if (step.epilogue)
    roots.push_back(step.epilogue);
  SmallVector<Value> values;
  for (Operation *root : roots)
    root->walk([&](Operation *op) {
      for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults()))
        if (isa<hir::TensorType>(value.getType()) &&
            !(step.epilogue && llvm::is_contained(ops, value.getDefiningOp())))
          values.push_back(value);
    });
  if (step.feeder) {
    values.append(touchedBy(*step.feeder));
    Value band = step.op->getOperand(0);
    llvm::erase(values, band);
    if (auto pad = band.getDefiningOp<PadOp>())
      llvm::erase(values, pad.getInput());
  }
  return values;
}

/// When each tensor is first and last touched. Time runs through a loop's steps once,
/// and through one branch after the other.
class Schedule::Lifetimes {
public:
  explicit Lifetimes(const Schedule &schedule) : schedule(schedule) {}

  void visit(Block &block) {
    for (const Step &step : schedule.getSteps(block)) {
      ++time;
      if (isa<hir::IfOp, hir::WhileOp>(step.op))
        visitRegions(step.op);
      else
        touch(touchedBy(step));
    }
  }

  struct Lifetime {
    size_t first, last;
  };
  llvm::MapVector<Value, Lifetime> tensors;

private:
  void touch(ValueRange values) {
    for (Value value : values) {
      Value base = schedule.locate(value).base;
      if (auto lent = schedule.lenders.find(base); lent != schedule.lenders.end())
        touch(lent->second);
      else if (base.getDefiningOp() && !base.getDefiningOp<ConstantOp>())
        tensors.try_emplace(base, Lifetime{time, time}).first->second.last = time;
    }
  }

  void visitRegions(Operation *op) {
    size_t start = time;
    touch(op->getOperands());
    touch(op->getResults());
    for (Region &region : op->getRegions())
      visit(region.front());
    // The next step of a loop needs again whatever this one took from outside.
    if (isa<hir::WhileOp>(op))
      for (Lifetime &lifetime : llvm::make_second_range(tensors))
        if (lifetime.first <= start && lifetime.last >= start)
          lifetime.last = time;
  }

  const Schedule &schedule;
  size_t time = 0;
};

void Schedule::assignSlots(func::FuncOp function) {
  Lifetimes lifetimes(*this);
  lifetimes.visit(function.front());
  for (Value returned : function.front().getTerminator()->getOperands())
    lifetimes.tensors.erase(locate(returned).base);

  // Of the free slots, take the one nearest in size. Among equals, the one that was
  // used last is the likeliest to be in a cache.
  struct Use {
    int64_t bytes;
    size_t last;
  };
  SmallVector<Use> uses;
  for (const auto &[tensor, lifetime] : lifetimes.tensors) {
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
