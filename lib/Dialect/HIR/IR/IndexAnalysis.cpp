//===- IndexAnalysis.cpp - What is known of a tensor of indices -----------===//

#include "IndexAnalysis.h"

#include "itc/Support/Error.h"

using namespace mlir;

namespace itc::hir {

LinearIndex LinearIndex::rowMajor(const Shape &shape) {
  LinearIndex index{denseStrides(shape), 0};
  for (auto [slope, extent] : llvm::zip_equal(index.slopes, shape))
    if (extent == 1)
      slope = 0;
  return index;
}

bool LinearIndex::isConstant() const { return slopes == Shape(slopes.size(), 0); }

bool LinearIndex::isNonNegative() const {
  return offset.isNonNegative() && std::ranges::all_of(slopes, &Dim::isNonNegative);
}

Dim LinearIndex::last(const Shape &shape) const {
  Dim value = offset;
  for (auto [slope, extent] : llvm::zip_equal(slopes, shape))
    value = value + slope * (extent - 1);
  return value;
}

LinearIndex LinearIndex::operator+(const LinearIndex &other) const {
  LinearIndex result{slopes, offset + other.offset};
  for (auto [slope, added] : llvm::zip_equal(result.slopes, other.slopes))
    slope = slope + added;
  return result;
}

LinearIndex LinearIndex::operator*(const Dim &factor) const {
  LinearIndex result{slopes, offset * factor};
  for (Dim &slope : result.slopes)
    slope = slope * factor;
  return result;
}

static std::optional<LinearIndex> matchArithmetic(BinaryOp op) {
  std::optional<LinearIndex> lhs = matchLinearIndex(op.getLhs());
  std::optional<LinearIndex> rhs = lhs ? matchLinearIndex(op.getRhs()) : std::nullopt;
  if (!rhs)
    return std::nullopt;
  try {
    if (op.getKind() == BinaryKind::Add)
      return *lhs + *rhs;
    if (op.getKind() == BinaryKind::Mul && (lhs->isConstant() || rhs->isConstant()))
      return lhs->isConstant() ? *rhs * lhs->offset : *lhs * rhs->offset;
    return std::nullopt;
  } catch (const Error &) {
    // The integers wrap around.
    return std::nullopt;
  }
}

static std::optional<LinearIndex> matchReshaped(ReshapeOp op) {
  std::optional<LinearIndex> input = matchLinearIndex(op.getInput());
  if (!input)
    return std::nullopt;
  LinearIndex result = LinearIndex::constant(op.getType().getRank(), input->offset);
  for (auto [axis, slope] : llvm::enumerate(input->slopes)) {
    if (slope == 0)
      continue;
    std::optional<int64_t> target = reshapedAxis(shapeOf(op.getInput()), shapeOf(op), axis);
    if (!target)
      return std::nullopt;
    result.slopes[*target] = slope;
  }
  return result;
}

std::optional<LinearIndex> matchLinearIndex(Value value) {
  TensorType type = typeOf(value);
  if (type.getHostType() != ElementType::I64)
    return std::nullopt;
  if (std::optional<Shape> sizes = getDims(value); sizes && sizes->size() == 1)
    return LinearIndex::constant(type.getRank(), sizes->front());
  if (auto iota = value.getDefiningOp<IotaOp>()) {
    auto axis = static_cast<int64_t>(iota.getAxis());
    return LinearIndex::rowMajor(shapeAlong(type.getRank(), axis, type.getShape()[axis]));
  }
  if (auto broadcast = value.getDefiningOp<BroadcastOp>())
    return matchLinearIndex(broadcast.getInput());
  if (auto reshape = value.getDefiningOp<ReshapeOp>())
    return matchReshaped(reshape);
  if (auto binary = value.getDefiningOp<BinaryOp>())
    return matchArithmetic(binary);
  return std::nullopt;
}

bool isInRange(Value indices, const Dim &extent) {
  Operation *source = indices.getDefiningOp();
  if (isa_and_present<ReshapeOp, TransposeOp, BroadcastOp, SliceOp>(source))
    return isInRange(source->getOperand(0), extent);
  if (std::optional<Tensor> constant = getConstant(indices)) {
    int64_t bound = extent.constant().value_or(0);
    return llvm::all_of(constant->values<int64_t>(),
                        [&](int64_t index) { return index >= -bound && index < bound; });
  }
  std::optional<LinearIndex> index = matchLinearIndex(indices);
  return index && index->isNonNegative() && provablyLess(index->last(shapeOf(indices)), extent);
}

} // namespace itc::hir
