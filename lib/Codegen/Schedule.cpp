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

static void replaceByCopy(OpOperand &operand) {
  mir::ExprBuilder builder(operand.getOwner()->getLoc(), operand.getOwner());
  operand.set(buildCopy(builder, operand.get()));
}

/// Makes each output the whole of a tensor of its own, which can then be computed in the
/// caller's buffer.
static void separateOutputs(func::FuncOp function) {
  DenseSet<Value> returned;
  for (OpOperand &operand : function.front().getTerminator()->getOpOperands()) {
    auto [base, layout] = Strided::of(operand.get());
    bool computed = base.getDefiningOp() && !base.getDefiningOp<ConstantOp>();
    bool whole =
        layout.isDense() && layout.offset == 0 && product(layout.sizes) == product(shapeOf(base));
    if (!computed || !whole || !returned.insert(base).second)
      replaceByCopy(operand);
  }
}

Schedule::Schedule(func::FuncOp function, const Options &options) {
  separateOutputs(function);
  // Copies go before the op in hand, where the walks have been.
  function.walk([&](Operation *op) {
    if (isa<PadOp, ConcatOp, ScatterOp, TapOp>(op))
      placeParts(op);
  });
  function.walk([&](Operation *op) {
    if (auto loop = dyn_cast<hir::WhileOp>(op))
      placeLoop(loop);
    else if (auto branch = dyn_cast<hir::IfOp>(op))
      placeBranches(branch);
  });
  placeOutputs(function);
  orderSteps(function.front(), options);
  assignSlots(function);
}

/// The step of a map that is an epilogue.
static Step stepOf(MapOp epilogue, function_ref<bool(ConvOp)> runsAlone) {
  Step step{epilogue.getEpilogueSource().getDefiningOp(), epilogue};
  auto isAlone = [&](Operation *op) { return isa<ConvOp>(op) && runsAlone(cast<ConvOp>(op)); };
  for (Value input : epilogue.getInputs())
    if (Operation *other = input.getDefiningOp();
        other && other != step.op && other->getBlock() == step.op->getBlock() &&
        input.hasOneUse() && canShareKernel(step.op, other) && !isAlone(step.op) && !isAlone(other))
      step.partners.push_back(other);
  return step;
}

void Schedule::orderSteps(Block &block, const Options &options) {
  DenseMap<Operation *, Step> fused;
  DenseSet<Operation *> absorbed;
  for (MapOp map : block.getOps<MapOp>())
    if (map.getEpilogueSource())
      absorbed.insert_range((fused[map] = stepOf(map, options.runsAlone)).getOps());
  SmallVector<Step> ordered;
  for (Operation &op : block.without_terminator()) {
    if (absorbed.contains(&op) || isa<ConstantOp, ViewOp, ConcatOp, RequireOp>(op))
      continue;
    ordered.push_back(fused.lookup_or(&op, Step{&op}));
    if (!isa<MapOp>(op))
      for (Region &region : op.getRegions())
        orderSteps(region.front(), options);
  }
  absorbFeeders(ordered, options);
  steps[&block] = std::move(ordered);
}

/// Whether a part's producer can write it into `whole`, and its other users can
/// read it from there.
static bool canPlace(OpOperand &part, Operation *whole) {
  Value value = part.get();
  if (!isa_and_present<MapOp, MatMulOp, ConvOp, PoolOp, BatchMatMulOp, AttentionOp>(
          value.getDefiningOp()) ||
      value.getParentBlock() != whole->getBlock())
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
    if (!canPlace(part, whole))
      replaceByCopy(part);
    const Shape &shape = shapeOf(part.get());
    placed[part.get()] = {result, Layout::dense(shapeOf(result)).slice(starts, shape)};
    if (auto concat = dyn_cast<ConcatOp>(whole))
      starts[concat.getAxis()] = starts[concat.getAxis()] + shape[concat.getAxis()];
  }
}

SmallVector<Value> Schedule::isolateYields(Block &block) {
  SmallVector<Value> tensors;
  for (OpOperand &operand : block.getTerminator()->getOpOperands()) {
    auto [base, layout] = Strided::of(operand.get());
    bool isComputed = base.getDefiningOp() && !base.getDefiningOp<ConstantOp>() &&
                      base.getParentBlock() == &block;
    bool isWhole =
        layout.isDense() && layout.offset == 0 && product(layout.sizes) == product(shapeOf(base));
    if (!isComputed || !isWhole || lenders.contains(base) || llvm::is_contained(tensors, base))
      replaceByCopy(operand);
    tensors.push_back(Strided::of(operand.get()).base);
  }
  return tensors;
}

void Schedule::placeBranches(hir::IfOp branch) {
  for (Region &region : branch->getRegions())
    for (auto [yielded, result] :
         llvm::zip_equal(isolateYields(region.front()), branch.getResults()))
      lenders[yielded] = {result};
}

void Schedule::placeLoop(hir::WhileOp loop) {
  Block &body = loop.getBody();
  SmallVector<Value> yielded = isolateYields(body);
  // A carried value is by turns where it started and where it is yielded.
  for (auto [number, initial] : llvm::enumerate(loop.getCarriedMutable())) {
    replaceByCopy(initial);
    for (Value value : std::array<Value, 2>{body.getArgument(number), loop.getResult(number)})
      lenders[value] = {initial.get(), yielded[number]};
  }
  for (OpOperand &sequence : loop.getSequencesMutable()) {
    if (!Strided::of(sequence.get()).layout.isDense())
      replaceByCopy(sequence);
    lenders[body.getArgument(sequence.getOperandNumber())] = {sequence.get()};
  }
  for (OpResult stack : loop.getStacks())
    lenders[yielded[stack.getResultNumber()]] = {stack};
}

void Schedule::placeOutputs(func::FuncOp function) {
  // An output is asked for once its shape is known, and so must be computed after that.
  Operation *terminator = function.front().getTerminator();
  bool bindsSizes = !function.getOps<hir::BindSizeOp>().empty();
  for (OpOperand &output : terminator->getOpOperands())
    if (lenders.contains(locate(output.get()).base) ||
        (bindsSizes && !toExtents(shapeOf(output.get()))))
      replaceByCopy(output);
}

Strided Schedule::locate(Value value) const {
  auto inside = placed.find(value);
  return inside == placed.end() ? Strided::of(value) : inside->second;
}
