//===- DecomposeConvTranspose.cpp - A convolution for each phase ----------===//
//
// Along an axis, the results at `q * stride + r` for one *phase* `r` are an ordinary
// convolution of the input with every `stride`-th tap. All phases are channels of one
// convolution, and are then woven together, so the input is never stuffed with zeros.
//
//===----------------------------------------------------------------------===//

#include "Decompose.h"
#include "itc/Dialect/HIR/IR/Evaluate.h"

using namespace mlir;

namespace itc::hir {

/// Computes a value that depends on constants only, however much it outgrows them.
static Tensor compute(Value value) {
  Operation *op = value.getDefiningOp();
  return evaluate(op, llvm::map_to_vector(op->getOperands(), compute));
}

/// Splits the last axis, of taps `dilation` apart, into `[phases, taps]`, with the taps
/// in the order that a convolution takes them.
static Value splitPhases(Emitter &emit, Value filter, int64_t stride, int64_t dilation) {
  auto padLast = [&](Value value, const Dim &count) {
    Shape none(typeOf(value).getRank(), 0);
    return emit.pad(value, none, withExtent(none, std::ssize(none) - 1, count), 0);
  };
  auto withLast = [&](std::initializer_list<Dim> extents) {
    Shape shape = shapeOf(filter);
    shape.insert(shape.erase(shape.end() - 1), extents);
    return shape;
  };
  int64_t last = typeOf(filter).getRank() - 1;
  Dim size = shapeOf(filter).back(), taps = ceilDiv((size - 1) * dilation + 1, stride);
  Value spread = padLast(emit.reshape(filter, withLast({size, 1})), dilation - 1);
  spread = emit.reshape(spread, withLast({size * dilation}));
  spread = padLast(spread, max(taps * stride - size * dilation, 0));
  spread = emit.slice(spread, Shape(last + 1, 0), Extents(last + 1, 1), withLast({taps * stride}));

  Extents backwards(last + 2, 1);
  backwards[last] = -1;
  Shape split = withLast({taps, stride});
  Value flipped = emit.slice(emit.reshape(spread, split),
                             withExtent(Shape(last + 2, 0), last, taps - 1), backwards, split);
  return emit.swapAxes(flipped, last, last + 1);
}

/// The filter as `[groups * phases * O / groups, C / groups, taps...]`.
static Value phaseFilter(Emitter &emit, ConvTransposeOp op) {
  Dim groups = static_cast<int64_t>(op.getGroups());
  Shape shape = shapeOf(op.getFilter());
  shape[0] = floorDiv(shape[0], groups);
  shape.insert(shape.begin(), groups);
  Value filter = emit.reshape(op.getFilter(), shape);

  // Each spatial axis in turn goes to the end, and becomes two.
  Shape result{shapeOf(op)[1], shape[1]};
  Extents phases, taps;
  for (auto [stride, dilation] : llvm::zip(op.getStrides(), op.getDilations())) {
    Extents order = axisRange(0, typeOf(filter).getRank());
    std::rotate(order.begin() + 3, order.begin() + 4, order.end());
    filter = splitPhases(emit, emit.transpose(filter, order), stride, stride == 1 ? 1 : dilation);
    phases.push_back(3 + 2 * std::ssize(phases));
    taps.push_back(phases.back() + 1);
    result[0] = result[0] * stride;
    result.push_back(shapeOf(filter).back());
  }
  Extents order{0};
  llvm::append_range(order, phases);
  order.insert(order.end(), {2, 1});
  llvm::append_range(order, taps);
  filter = emit.reshape(emit.transpose(filter, order), result);
  return isConstant(op.getFilter()) ? emit.constant(compute(filter)) : filter;
}

static Value phaseBias(Emitter &emit, ConvTransposeOp op) {
  if (!op.getBias())
    return {};
  Dim groups = static_cast<int64_t>(op.getGroups()), phases = elementCount(op.getStrides());
  Dim outputs = shapeOf(op.getFilter())[1];
  Value bias = emit.reshape(op.getBias(), {groups, 1, outputs});
  bias = emit.reshape(emit.broadcast(bias, {groups, phases, outputs}), {groups * phases * outputs});
  return isConstant(op.getBias()) ? emit.constant(compute(bias)) : bias;
}

/// Weaves the phases of `sums` together, and keeps the result from `starts` on. The one
/// copy that this takes is made with the channels last.
static Value weave(Emitter &emit, ConvTransposeOp op, Value sums, const Shape &starts) {
  const Shape &shape = shapeOf(sums);
  int64_t axes = std::ssize(op.getStrides());
  Shape split{shape[0], static_cast<int64_t>(op.getGroups())}, woven{shape[0]};
  llvm::append_range(split, op.getStrides());
  split.push_back(shapeOf(op.getFilter())[1]);
  Extents order{0};
  for (auto [axis, stride] : llvm::enumerate(op.getStrides())) {
    order.insert(order.end(), {std::ssize(split), 2 + static_cast<int64_t>(axis)});
    split.push_back(shape[2 + axis]);
    woven.push_back(shape[2 + axis] * stride);
  }
  order.insert(order.end(), {1, 2 + axes});
  woven.push_back(shapeOf(op)[1]);
  Value image = emit.reshape(emit.transpose(emit.reshape(sums, split), order), woven);

  Extents channelsFirst = axisRange(0, 2 + axes);
  std::rotate(channelsFirst.begin() + 1, channelsFirst.end() - 1, channelsFirst.end());
  return emit.slice(emit.transpose(image, channelsFirst), starts, Extents(2 + axes, 1),
                    shapeOf(op));
}

Value expand(Emitter &emit, ConvTransposeOp op) {
  Value filter = phaseFilter(emit, op);
  Shape shape{shapeOf(op)[0], shapeOf(filter)[0]}, starts{0, 0}, low;
  Extents dilations;
  for (auto [axis, stride] : llvm::enumerate(op.getStrides())) {
    dilations.push_back(stride == 1 ? op.getDilations()[axis] : 1);
    Dim reach = (shapeOf(filter)[2 + axis] - 1) * dilations.back();
    Dim skipped = min(floorDiv(op.getLow()[axis], stride), reach);
    low.push_back(reach - skipped);
    starts.push_back(op.getLow()[axis] - skipped * stride);
    shape.push_back(ceilDiv(starts.back() + shapeOf(op)[2 + axis], stride));
  }
  Value sums = emit.create<ConvOp>(op.getType().withShape(shape), op.getInput(), filter,
                                   phaseBias(emit, op), Extents(low.size(), 1), dilations, low,
                                   op.getGroups(), op.getLayerAttr());
  return weave(emit, op, sums, starts);
}

} // namespace itc::hir
