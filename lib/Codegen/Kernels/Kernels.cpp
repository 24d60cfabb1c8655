//===- Kernels.cpp - A generator for each kind of step --------------------===//

#include "Kernels.h"

#include "Winograd.h"
#include "itc/Runtime/Abi.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;
using namespace itc::mir;

static SmallVector<Type> taskParameters(MLIRContext *context) {
  return {LLVM::LLVMPointerType::get(context), IntegerType::get(context, 64),
          IntegerType::get(context, 64)};
}

KernelEmitter::KernelEmitter(ImageBuilder &image, const Schedule &schedule)
    : Emitter(image.getContext(), image.target, taskParameters(image.getContext())), image(image),
      schedule(schedule) {}

Expr KernelEmitter::argument(const Launch::Argument &what, Type type) {
  size_t position = llvm::find(launch.arguments, what) - launch.arguments.begin();
  if (position == loaded.size()) {
    launch.arguments.push_back(what);
    loaded.push_back(atEntry([&] {
      return LLVM::LoadOp::create(*this, type,
                                  (pointer(parameter(0), getI64Type()) + position).address);
    }));
  }
  return {*this, loaded[position]};
}

ExprList KernelEmitter::tasks(const Shape &grid) {
  launch.tasks = product(grid);
  ExprList point(grid.size(), parameter(1));
  for (size_t axis = grid.size() - 1; axis > 0; --axis)
    std::tie(point[0], point[axis]) = divide(point[0], grid[axis]);
  return point;
}

Buffer KernelEmitter::buffer(Value tensor) {
  auto [base, layout] = schedule.locate(tensor);
  if (auto moved = relocated.find(base); moved != relocated.end())
    return {moved->second + size(layout.offset), layout};
  return {pointer(argument(tensor, pointerType()), scalarTypeOf(typeOf(tensor))), layoutOf(tensor)};
}

Pointer KernelEmitter::scratch(const Dim &floats) {
  launch.scratchBytes = roundUp(floats * byteWidth(ElementType::F32), abi::bufferAlignment);
  Pointer all = pointer(argument(std::monostate(), pointerType()), getI8Type());
  return (all + parameter(2) * size(launch.scratchBytes)).as(getF32Type());
}

/// Whether `mir-expand` has left nothing for the op's kernel to do but its sums.
static bool isExpanded(Operation *op) {
  auto layer = dyn_cast<LayerOpInterface>(op);
  return !(layer && layer.getBias()) && !(isa<ConvOp, PoolOp>(op) && op->hasAttr("low"));
}

Dim codegen::multiplicationsOf(Operation *op, function_ref<WeightOp(LayerOpInterface)> weightOf) {
  if (!isa<MatMulOp, ConvOp, BatchMatMulOp, AttentionOp, PackedAttentionOp>(op))
    return 0;
  Dim results = product(shapeOf(op->getResult(0)));
  if (isa<MatMulOp, BatchMatMulOp>(op))
    return results * shapeOf(op->getOperand(0)).back();
  if (auto layer = dyn_cast<LayerOpInterface>(op))
    return results * product(ArrayRef(weightOf(layer).getType().getShape()).drop_front());
  // Packed sequences count as if each had the mean length.
  Dim keys = shapeOf(op->getOperand(1))[2];
  if (auto packed = dyn_cast<PackedAttentionOp>(op))
    keys = floorDiv(keys, shapeOf(packed.getMask()).front());
  return keys * (results + product(shapeOf(op->getOperand(0))));
}

/// The type of a layer's arithmetic, as the name of its kernel starts.
static const char *arithmeticOf(const Target &target, LayerOpInterface layer) {
  ElementType input = typeOf(layer.getInput()).getHostType();
  auto conv = dyn_cast<ConvOp>(*layer);
  if (isFloat(input) || (conv && conv.isDepthwise() && !sumsDepthwiseInIntegers(target, conv)))
    return "float";
  return input == ElementType::U8 ? "int8" : "int16";
}

/// The step's ops, after those of its feeder.
static SmallVector<Operation *> allOpsOf(const Step &step) {
  SmallVector<Operation *> ops = step.feeder ? step.feeder->getOps() : SmallVector<Operation *>();
  ops.append(step.getOps());
  return ops;
}

static std::string nameOf(const Target &target, const Step &step, bool isWinograd) {
  if (auto map = dyn_cast<MapOp>(step.op))
    return cat(map.getAxis() ? "reduction " : "map ", bracketed(map.getShape()));
  auto conv = dyn_cast<ConvOp>(step.op);
  std::string kind = isWinograd                   ? "winograd"
                     : conv && conv.isDepthwise() ? "depthwise"
                                                  : step.op->getName().stripDialect().str();
  SmallVector<Operation *> ops = allOpsOf(step);
  auto first = dyn_cast<LayerOpInterface>(ops.front());
  if (!first)
    return kind;
  llvm::SetVector<StringRef> layers;
  for (Operation *op : ops)
    if (auto layer = dyn_cast<LayerOpInterface>(op))
      layers.insert(layer.getLayerName());
  return cat(arithmeticOf(target, first), step.feeder ? " conv+" : " ", kind, " ",
             llvm::join(layers, " + "));
}

static void countWork(Launch &launch, ImageBuilder &image, const Step &step) {
  for (const Launch::Argument &argument : launch.arguments)
    // Broadcasts and lookups touch far less than their shapes say.
    if (const auto *tensor = std::get_if<Value>(&argument)) {
      Value base = Strided::of(*tensor).base;
      if (!base.getDefiningOp<ConstantOp>())
        launch.bytes =
            launch.bytes + std::ranges::min({byteSizeOf(*tensor), byteSizeOf(base)}, {},
                                            [](const Dim &bytes) { return bytes.estimate(); });
    }
  llvm::SmallDenseSet<WeightOp> weights;
  for (Operation *each : allOpsOf(step)) {
    launch.work = launch.work + multiplicationsOf(each, [&](LayerOpInterface layer) {
                    return image.weightOf(layer);
                  });
    if (auto layer = dyn_cast<LayerOpInterface>(each))
      if (WeightOp weight = image.weightOf(layer); weights.insert(weight).second)
        launch.bytes = launch.bytes + weight.getSize() * byteWidth(weight.getType().getHostType());
  }
}

static Launch generateKernel(ImageBuilder &image, const Schedule &schedule, const Step &step,
                             bool isWinograd) {
  KernelEmitter emit(image, schedule);
  auto refuse = [&](Operation *) {
    fail("there is no kernel for this ", step.op->getName().getStringRef().str(),
         "; run mir-prepare first");
  };
  if (!llvm::all_of(allOpsOf(step), isExpanded))
    refuse(step.op);
  llvm::TypeSwitch<Operation *>(step.op)
      .Case([&](MapOp op) { emitMap(emit, op); })
      .Case([&](MatMulOp) { emitLayers(emit, step); })
      .Case([&](ConvOp op) {
        if (op.isDepthwise())
          emitDepthwise(emit, step);
        else if (isWinograd)
          emitWinograd(emit, step);
        else
          emitLayers(emit, step);
      })
      .Case([&](BatchMatMulOp) { emitBatchMatMul(emit, step); })
      .Case([&](PoolOp) { emitPool(emit, step); })
      .Case([&](AttentionOp op) { emitAttention(emit, op); })
      .Case([&](PackedAttentionOp op) { emitPackedAttention(emit, op); })
      .Case([&](PadOp op) { emitPad(emit, op); })
      .Case([&](ScanOp op) { emitScan(emit, op); })
      .Case([&](ScatterOp op) { emitScatter(emit, op); })
      .Case([&](SortOp op) { emitSort(emit, op); })
      .Default(refuse);
  emit.launch.function = image.addFunction(step.op->getName().stripDialect(), emit);
  emit.launch.name = nameOf(image.target, step, isWinograd);
  countWork(emit.launch, image, step);
  return std::move(emit.launch);
}

SmallVector<Launch, 1> codegen::generateLaunches(ImageBuilder &image, const Schedule &schedule,
                                                 const Step &step) {
  auto conv = dyn_cast<ConvOp>(step.op);
  bool isWinograd = conv && suitsWinograd(image, conv);
  SmallVector<Launch, 1> launches{generateKernel(image, schedule, step, isWinograd)};
  if (isWinograd && !(shapeOf(conv)[1] * shapeOf(conv)[2]).constant()) {
    launches.push_back(generateKernel(image, schedule, step, /*isWinograd=*/false));
    launches[0].margin = winogradMargin(conv);
    launches[1].margin = 1 - launches[0].margin;
  }
  return launches;
}
