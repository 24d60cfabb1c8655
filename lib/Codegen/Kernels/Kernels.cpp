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

static void describe(Launch &launch, ImageBuilder &image, const Step &step, bool isWinograd) {
  Operation *op = step.op;
  launch.name = op->getName().stripDialect();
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
  for (Operation *each : step.getOps()) {
    launch.work = launch.work + multiplicationsOf(each, [&](LayerOpInterface layer) {
                    return image.weightOf(layer);
                  });
    if (auto layer = dyn_cast<LayerOpInterface>(each))
      if (WeightOp weight = image.weightOf(layer); weights.insert(weight).second)
        launch.bytes = launch.bytes + weight.getSize() * byteWidth(weight.getType().getHostType());
  }
  if (auto layer = dyn_cast<LayerOpInterface>(op)) {
    auto conv = dyn_cast<ConvOp>(op);
    bool isDepthwise = conv && conv.isDepthwise();
    ElementType input = typeOf(layer.getInput()).getHostType();
    bool isInteger = isDepthwise ? sumsDepthwiseInIntegers(image.target, conv) : !isFloat(input);
    const char *kind = !isInteger ? "float " : input == ElementType::U8 ? "int8 " : "int16 ";
    if (isDepthwise || isWinograd)
      launch.name = isDepthwise ? "depthwise" : "winograd";
    launch.name = cat(kind, launch.name, " ", layer.getLayerName().str());
    for (Operation *partner : step.partners)
      if (StringRef name = cast<LayerOpInterface>(partner).getLayerName();
          !StringRef(launch.name).ends_with(name))
        launch.name += " + " + name.str();
  } else if (auto map = dyn_cast<MapOp>(op)) {
    launch.name = cat(map.getAxis() ? "reduction " : "map ", bracketed(map.getShape()));
  }
}

static Launch generateKernel(ImageBuilder &image, const Schedule &schedule, const Step &step,
                             bool isWinograd) {
  KernelEmitter emit(image, schedule);
  auto refuse = [&](Operation *) {
    fail("there is no kernel for this ", step.op->getName().getStringRef().str(),
         "; run mir-prepare first");
  };
  if (!llvm::all_of(step.getOps(), isExpanded))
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
  describe(emit.launch, image, step, isWinograd);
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
