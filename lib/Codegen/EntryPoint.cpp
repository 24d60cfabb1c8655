//===- EntryPoint.cpp - The function that runs a model --------------------===//
//
// It checks the sizes, lays out the arena, asks for the outputs, and then launches
// each step's kernel in turn.
//
//===----------------------------------------------------------------------===//

#include "EntryPoint.h"

#include "Kernels/Tile.h"
#include "Kernels/Winograd.h"
#include "itc/Runtime/Abi.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;
using namespace itc::mir;

EntryPointEmitter::EntryPointEmitter(ImageBuilder &image, func::FuncOp function)
    : Emitter(image.getContext(), image.target,
              SmallVector<Type>(2, LLVM::LLVMPointerType::get(image.getContext()))),
      image(image), function(function),
      schedule(function, {.runsAlone = [&](ConvOp op) { return suitsWinograd(image, op); },
                          .leastBandedBytes = 4 * blockBytes(image.target)}),
      boundSizes(function), dimensions(freeDimensions(hir::getInputs(function))) {}

Expr EntryPointEmitter::symbol(const std::string &name) {
  if (name == threadCount().name())
    return field(offsetof(abi::Call, threads), getI64Type());
  if (std::optional<Expr> value = boundSizes.lookup(name))
    return *value;
  auto position = llvm::find(dimensions, name);
  if (position == dimensions.end())
    fail("the size '", name, "' is not a dimension of any input");
  return entry(offsetof(abi::Call, sizes), getI64Type(), position - dimensions.begin());
}

Value EntryPointEmitter::callRuntime(size_t offset, ArrayRef<Value> values, bool givesPointer) {
  SmallVector<Value> operands{field(offset, pointerType()), parameter(0)};
  llvm::append_range(operands, values);
  auto type = LLVM::LLVMFunctionType::get(
      givesPointer ? pointerType() : LLVM::LLVMVoidType::get(getContext()),
      llvm::to_vector(ValueRange(operands).drop_front().getTypes()));
  auto call = LLVM::CallOp::create(*this, type, operands);
  return givesPointer ? call.getResult() : Value();
}

Value EntryPointEmitter::requestMemory(size_t offset, ArrayRef<Value> values) {
  Value address = callRuntime(offset, values, /*givesPointer=*/true);
  returnIf(equal({*this, LLVM::PtrToIntOp::create(*this, getI64Type(), address)}, 0));
  return address;
}

Block *EntryPointEmitter::addBlock(TypeRange types) {
  InsertionGuard guard(*this);
  Region *body = getInsertionBlock()->getParent();
  return createBlock(body, body->end(), types, SmallVector<Location>(types.size(), getLoc()));
}

void EntryPointEmitter::returnIf(Expr condition, function_ref<void()> before) {
  Block *exit = addBlock(), *next = addBlock();
  LLVM::CondBrOp::create(*this, condition.getValue(), exit, next);
  setInsertionPointToEnd(exit);
  if (before)
    before();
  LLVM::ReturnOp::create(*this, ValueRange());
  setInsertionPointToEnd(next);
}

void EntryPointEmitter::failIf(Expr condition, StringRef message, Expr first, Expr second) {
  returnIf(condition, [&] {
    callRuntime(offsetof(abi::Call, fail), {index(image.addMessage(message)), first, second});
  });
}

Value EntryPointEmitter::storeShape(Value tensor) {
  Pointer shape = stack(getI64Type(), typeOf(tensor).getRank());
  for (auto [axis, extent] : llvm::enumerate(shapeOf(tensor)))
    store(size(extent), shape + axis);
  return shape.address;
}

Pointer EntryPointEmitter::addressOf(Value tensor) {
  auto [base, layout] = schedule.locate(tensor);
  Value address = addresses.lookup(base);
  if (!address && base.getDefiningOp() && !base.getDefiningOp<ConstantOp>())
    fail("the shape ", bracketed(shapeOf(tensor)), " is needed before its sizes are bound");
  if (auto argument = dyn_cast<BlockArgument>(base); argument && !address)
    address = entry(offsetof(abi::Call, inputs), pointerType(), argument.getArgNumber());
  else if (auto constant = base.getDefiningOp<ConstantOp>())
    address = entry(offsetof(abi::Call, residents), pointerType(),
                    image.addResident(Constant::of(constant)));
  return pointer(address, scalarTypeOf(typeOf(tensor))) + size(layout.offset);
}

void EntryPointEmitter::allocate() {
  Dim scratchBytes = 0;
  int64_t mostArguments = 0;
  function->walk([&](Block *block) {
    if (isa<MapOp>(block->getParentOp()))
      return;
    for (const Step &step : schedule.getSteps(*block)) {
      if (isa<CheckIndicesOp, TapOp, hir::BindSizeOp, hir::IfOp, hir::WhileOp>(step.op))
        continue;
      for (const Launch &kernel : kernels[step.op] = generateLaunches(image, schedule, step)) {
        scratchBytes = itc::max(scratchBytes, kernel.scratchBytes);
        mostArguments = std::max<int64_t>(mostArguments, std::ssize(kernel.arguments));
      }
    }
  });
  arguments = stack(getI64Type(), mostArguments);

  ExprList starts{boundSizes.upperBound(*this, scratchBytes) * size(threadCount())};
  for (ArrayRef<Value> slot : schedule.getSlots()) {
    Dim bytes = 0;
    for (Value tensor : slot)
      bytes = itc::max(bytes, byteSizeOf(tensor));
    starts.push_back(starts.back() +
                     boundSizes.upperBound(*this, roundUp(bytes, abi::bufferAlignment)));
  }
  scratch = requestMemory(offsetof(abi::Call, reserve), {starts.back()});
  for (auto [slot, start] : llvm::zip(schedule.getSlots(), starts))
    for (Value tensor : slot)
      setAddress(tensor, (pointer(scratch, getI8Type()) + start).address);
}

void EntryPointEmitter::requestOutputs() {
  for (auto [position, output] : llvm::enumerate(function.front().getTerminator()->getOperands()))
    if (Value base = schedule.locate(output).base;
        !addresses.contains(base) && boundSizes.areKnown(shapeOf(output)))
      setAddress(base,
                 requestMemory(offsetof(abi::Call, output), {index(position), storeShape(output)}));
}

void EntryPointEmitter::checkRequirements(Block &block) {
  for (RequireOp op : block.getOps<RequireOp>())
    if (const Shape &sizes = op.getCondition();
        boundSizes.areKnown(sizes) && checked.insert(op).second)
      failIf(size(sizes[0]) > size(sizes[1]), op.getMessage(), size(sizes[0]), size(sizes[1]));
}

void EntryPointEmitter::launch(const Launch &kernel) {
  for (auto [position, argument] : llvm::enumerate(kernel.arguments)) {
    Value value = scratch;
    if (const auto *tensor = std::get_if<Value>(&argument))
      value = addressOf(*tensor).address;
    else if (const auto *name = std::get_if<std::string>(&argument))
      value = symbol(*name);
    else if (const auto *resident = std::get_if<int64_t>(&argument))
      value = entry(offsetof(abi::Call, residents), pointerType(), *resident);
    LLVM::StoreOp::create(*this, value, (arguments + position).address);
  }
  callRuntime(offsetof(abi::Call, parallel),
              {LLVM::AddressOfOp::create(*this, kernel.function), arguments.address,
               size(kernel.tasks), index(image.addMessage(kernel.name)), size(kernel.work),
               size(kernel.bytes)});
}

void EntryPointEmitter::check(CheckIndicesOp op) {
  Pointer indices = addressOf(op.getIndices());
  Layout layout = schedule.locate(op.getIndices()).layout;
  Expr limit = size(op.getSize().front());
  ExprList none{mir::constant(*this, getI1Type(), 0), index(0)};
  ExprList found = loop(0, size(product(layout.sizes)), 1, none, [&](Expr flat, Exprs bad) {
    Expr value = load(indices + offsetOf(layout, axisRange(0, layout.rank()), flat));
    return ExprList{bad[0] | (value >= limit) | (value < 0 - limit), select(bad[0], bad[1], value)};
  });
  failIf(found[0], op.getMessage(), found[1], limit);
}

void EntryPointEmitter::emitBlock(Block &block) {
  checkRequirements(block);
  for (const Step &step : schedule.getSteps(block))
    llvm::TypeSwitch<Operation *>(step.op)
        .Case([&](CheckIndicesOp op) { check(op); })
        .Case([&](hir::BindSizeOp op) { emitBindSize(op); })
        .Case([&](hir::IfOp op) { emitIf(op); })
        .Case([&](hir::WhileOp op) { emitWhile(op); })
        .Case([&](TapOp tap) {
          callRuntime(offsetof(abi::Call, tap), {index(tap.getId()), addressOf(tap).address,
                                                 index(tap.getType().getRank()), storeShape(tap)});
        })
        .Default([&](Operation *op) {
          for (const Launch &kernel : kernels[op])
            when(size(kernel.margin) > 0, [&] { launch(kernel); });
        });
  for (hir::BindSizeOp op : block.getOps<hir::BindSizeOp>())
    boundSizes.forget(op);
}

void EntryPointEmitter::emitBody() {
  checkOverflow();
  checkRequirements(function.front());
  allocate();
  requestOutputs();
  emitBlock(function.front());
}

LLVM::LLVMFuncOp codegen::generateEntryPoint(ImageBuilder &image, func::FuncOp function) {
  EntryPointEmitter emit(image, function);
  emit.emitBody();
  LLVM::LLVMFuncOp entryPoint = image.addFunction(function.getName(), emit);
  // LLVM's optimizations take time that is quadratic in a function's length, and an entry point
  // only launches kernels.
  constexpr size_t mostOptimizedLaunches = 600;
  if (emit.launchCount() > mostOptimizedLaunches)
    entryPoint.setOptimizeNone(true);
  else
    entryPoint.setPassthroughAttr(emit.getStrArrayAttr({"optsize"}));
  return entryPoint;
}
