//===- Batching.cpp - Which batches can run in parts ----------------------===//
//
// A tensor is *batched* if its first extent is a multiple of the batch, and each of that many
// slabs is the same function of one sample. Any other tensor must know nothing of the batch.
//
//===----------------------------------------------------------------------===//

#include "Batching.h"

#include "Kernels/Kernels.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;
using namespace itc::mir;

namespace {
class Independence {
public:
  explicit Independence(Dim batch) : batch(std::move(batch)) {}
  bool holds(func::FuncOp function) const;

private:
  bool isFixed(ArrayRef<Dim> sizes) const {
    return llvm::all_of(sizes, [&](const Dim &size) {
      return hir::allSymbols(size, [&](const std::string &name) { return name != batch.name(); });
    });
  }
  /// The first extent for one sample, or 0 if `shape` is not that of a batched tensor.
  Dim rowsInSample(ArrayRef<Dim> shape) const {
    Dim rows = shape.empty() ? 0 : shape.front().divideExactly(batch).value_or(0);
    return rows != 0 && isFixed(rows) && isFixed(shape.drop_front()) ? rows : 0;
  }
  bool isBatched(Value value) const { return rowsInSample(shapeOf(value)) != 0; }

  bool keepsApart(Operation *op) const;
  bool keepsApart(ViewOp op) const;
  bool keepsApart(MapOp op) const;

  Dim batch;
};
} // namespace

bool Independence::keepsApart(ViewOp op) const {
  Layout layout = Strided::of(op).layout;
  if (!isFixed(layout.offset) || !isFixed(layout.strides))
    return false;
  if (!isBatched(op))
    return true;
  // A view that fits a batch of one stays within its slab.
  Dim step = rowsInSample(layout.sizes) * layout.strides.front();
  return step * batch == (isBatched(op.getInput()) ? product(shapeOf(op.getInput())) : 0);
}

bool Independence::keepsApart(MapOp op) const {
  bool batched = rowsInSample(op.getShape()) != 0;
  if (batched ? op.getAxis() == 0 : !isFixed(op.getShape()))
    return false;
  auto isSample = [&](Value index) {
    auto position = index.getDefiningOp<IndexOp>();
    return batched && position && position.getAxis() == 0;
  };
  for (Operation &scalar : *op.getBody()) {
    OperandRange operands = scalar.getOperands();
    // The number of the sample may only pick the sample's own elements.
    if (auto element = dyn_cast<ElementOp>(scalar); element && isBatched(element.getTensor())) {
      if (!isSample(element.getIndices().front()) ||
          shapeOf(element.getTensor()).front() != op.getShape().front())
        return false;
      operands = element.getIndices().drop_front();
    }
    if (auto size = dyn_cast<SizeOp>(scalar);
        llvm::any_of(operands, isSample) || (size && !isFixed(size.getSize())))
      return false;
  }
  return true;
}

bool Independence::keepsApart(Operation *op) const {
  bool readsBatch = llvm::any_of(op->getOperands(), [&](Value in) { return isBatched(in); });
  for (Value result : op->getResults())
    if (!isBatched(result) && (readsBatch || !isFixed(shapeOf(result))))
      return false;
  return llvm::TypeSwitch<Operation *, bool>(op)
      .Case<ConstantOp, MatMulOp, ConvOp, PoolOp, BatchMatMulOp, AttentionOp>(
          [](auto) { return true; })
      .Case<ViewOp, MapOp>([&](auto typed) { return keepsApart(typed); })
      .Case<ConcatOp, ScanOp, SortOp>(
          [&](auto typed) { return !readsBatch || typed.getAxis() != 0; })
      .Case([&](PadOp pad) {
        return isFixed(pad.getLow()) &&
               (!isBatched(pad) || shapeOf(pad).front() == shapeOf(pad.getInput()).front());
      })
      .Case([&](CheckIndicesOp check) { return isFixed(check.getSize()); })
      // The runtime checks the whole batch first, and then a part must pass too.
      .Case([&](RequireOp require) {
        const Shape &sizes = require.getCondition();
        return (isFixed(sizes[1]) && (isFixed(sizes[0]) || sizes[0] == batch)) ||
               (sizes[0] == 1 && sizes[1] == batch);
      })
      .Default(false);
}

bool Independence::holds(func::FuncOp function) const {
  Block &body = function.front();
  auto hasSamples = [&](Value value) { return rowsInSample(shapeOf(value)) == 1; };
  return llvm::all_of(body.getArguments(),
                      [&](Value input) { return hasSamples(input) || isFixed(shapeOf(input)); }) &&
         llvm::all_of(body.getTerminator()->getOperands(), hasSamples) &&
         llvm::all_of(body.without_terminator(), [&](Operation &op) { return keepsApart(&op); });
}

std::optional<int64_t> codegen::choosePartElements(ImageBuilder &image, func::FuncOp function) {
  // Each part reads all weights, and should multiply by each so often: a float has more bytes to
  // fetch, but takes as much longer to multiply. A part of a small model should also have a tensor
  // of so many bytes, to be worth a call.
  constexpr double usesOfWeight = 128, leastBytes = 256 << 10;
  if (function.getNumArguments() == 0 || function.getNumResults() == 0)
    return std::nullopt;
  const Shape &first = shapeOf(function.getArgument(0));
  if (first.empty() || !first.front().name() || !Independence(first.front()).holds(function))
    return std::nullopt;

  auto estimate = [](const Dim &size) { return static_cast<double>(size.estimate(/*size=*/128)); };
  double work = 1, weights = 0, largest = 1;
  for (Operation &op : function.front()) {
    if (auto layer = dyn_cast<LayerOpInterface>(op)) {
      WeightOp weight = image.weightOf(layer);
      work += estimate(multiplicationsOf(&op, [&](LayerOpInterface) { return weight; }));
      weights += estimate(weight.getSize());
    } else if (isa<MapOp>(op)) {
      for (Value result : op.getResults())
        largest = std::max(largest, estimate(byteSizeOf(result)));
    }
  }
  double share = std::max(usesOfWeight * weights / work, leastBytes / largest);
  return std::llround(std::clamp(share * estimate(product(first)), 1.0, 0x1p48));
}
