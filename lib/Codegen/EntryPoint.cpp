//===- EntryPoint.cpp - The function that runs a model --------------------===//
//
// It checks the sizes, lays out the arena, asks for the outputs, and then launches
// each step's kernel in turn.
//
//===----------------------------------------------------------------------===//

#include "Kernels/Kernels.h"
#include "itc/Runtime/Abi.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;
using namespace itc::mir;

namespace {
class EntryPointEmitter : public Emitter {
public:
  EntryPointEmitter(ImageBuilder &image, func::FuncOp function)
      : Emitter(image.getContext(), image.target,
                SmallVector<Type>(2, LLVM::LLVMPointerType::get(image.getContext()))),
        image(image), function(function), schedule(function),
        dimensions(freeDimensions(hir::getInputs(function))) {}

  void emitBody();

private:
  Expr symbol(const std::string &name) override;

  /// A field of the `abi::Call`.
  Expr field(size_t offset, Type type) {
    return load((pointer(parameter(0), getI8Type()) + offset).as(type));
  }
  /// An element of the array that a field points to.
  Expr entry(size_t offset, Type type, int64_t position) {
    return load(pointer(field(offset, pointerType()), type) + position);
  }
  /// Calls one of the runtime's functions.
  Value callRuntime(size_t offset, ArrayRef<Value> arguments, bool givesPointer = false);
  /// Like `callRuntime`, and returns from the entry point if the result is null.
  Value requestMemory(size_t offset, ArrayRef<Value> arguments);
  void returnIf(Expr condition, function_ref<void()> before = {});
  void failIf(Expr condition, StringRef message, Expr first, Expr second);
  Value storeShape(Value tensor);
  Pointer addressOf(Value tensor);

  void allocate(const Dim &scratchBytes);
  void launch(const Launch &kernel);
  void check(CheckIndicesOp op);

  ImageBuilder &image;
  func::FuncOp function;
  Schedule schedule;
  std::vector<std::string> dimensions;
  DenseMap<Value, Value> addresses;
  Value scratch;
  Pointer arguments;
};
} // namespace

Expr EntryPointEmitter::symbol(const std::string &name) {
  if (name == threadCount().name())
    return field(offsetof(abi::Call, threads), getI64Type());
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

void EntryPointEmitter::returnIf(Expr condition, function_ref<void()> before) {
  Block *current = getInsertionBlock();
  Block *exit = createBlock(current->getParent(), current->getParent()->end());
  if (before)
    before();
  LLVM::ReturnOp::create(*this, ValueRange());
  Block *next = createBlock(current->getParent(), current->getParent()->end());
  setInsertionPointToEnd(current);
  LLVM::CondBrOp::create(*this, condition.getValue(), exit, next);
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
  if (auto argument = dyn_cast<BlockArgument>(base))
    address = entry(offsetof(abi::Call, inputs), pointerType(), argument.getArgNumber());
  else if (auto constant = base.getDefiningOp<ConstantOp>())
    address = entry(offsetof(abi::Call, residents), pointerType(),
                    image.addResident(Constant::of(constant)));
  return pointer(address, scalarTypeOf(typeOf(tensor))) + size(layout.offset);
}

void EntryPointEmitter::allocate(const Dim &scratchBytes) {
  ExprList starts{size(scratchBytes * threadCount())};
  for (ArrayRef<Value> slot : schedule.getSlots()) {
    Dim bytes = 0;
    for (Value tensor : slot)
      bytes = itc::max(bytes, byteSizeOf(tensor));
    starts.push_back(starts.back() + size(roundUp(bytes, abi::bufferAlignment)));
  }
  scratch = requestMemory(offsetof(abi::Call, reserve), {starts.back()});
  for (auto [slot, start] : llvm::zip(schedule.getSlots(), starts))
    for (Value tensor : slot)
      addresses[tensor] = (pointer(scratch, getI8Type()) + start).address;
  for (auto [position, output] : llvm::enumerate(function.front().getTerminator()->getOperands()))
    addresses[schedule.locate(output).base] =
        requestMemory(offsetof(abi::Call, output), {index(position), storeShape(output)});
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
  callRuntime(offsetof(abi::Call, parallel), {LLVM::AddressOfOp::create(*this, kernel.function),
                                              arguments.address, size(kernel.tasks)});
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

void EntryPointEmitter::emitBody() {
  for (RequireOp op : function.getOps<RequireOp>()) {
    const Shape &sizes = op.getCondition();
    failIf(size(sizes[0]) > size(sizes[1]), op.getMessage(), size(sizes[0]), size(sizes[1]));
  }

  DenseMap<Operation *, Launch> kernels;
  Dim scratchBytes = 0;
  int64_t mostArguments = 0;
  for (Step step : schedule.getSteps()) {
    if (isa<CheckIndicesOp, TapOp>(step.op))
      continue;
    const Launch &kernel = kernels[step.op] = generateKernel(image, schedule, step);
    scratchBytes = itc::max(scratchBytes, kernel.scratchBytes);
    mostArguments = std::max<int64_t>(mostArguments, std::ssize(kernel.arguments));
  }
  arguments = stack(getI64Type(), mostArguments);
  allocate(scratchBytes);

  for (Step step : schedule.getSteps()) {
    if (auto op = dyn_cast<CheckIndicesOp>(step.op))
      check(op);
    else if (auto tap = dyn_cast<TapOp>(step.op))
      callRuntime(offsetof(abi::Call, tap), {index(tap.getId()), addressOf(tap).address,
                                             index(tap.getType().getRank()), storeShape(tap)});
    else
      launch(kernels[step.op]);
  }
}

LLVM::LLVMFuncOp codegen::generateEntryPoint(ImageBuilder &image, func::FuncOp function) {
  EntryPointEmitter emit(image, function);
  emit.emitBody();
  LLVM::LLVMFuncOp entryPoint = image.addFunction(function.getName(), emit);
  entryPoint.setPassthroughAttr(emit.getStrArrayAttr({"optsize"}));
  return entryPoint;
}
