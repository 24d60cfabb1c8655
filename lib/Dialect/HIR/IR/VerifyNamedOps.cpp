//===- VerifyNamedOps.cpp - The constraints of the named ops --------------===//

#include "Constraints.h"

using namespace mlir;

namespace itc::hir {

static bool isConstantMatrix(Value value) {
  return isConstant(value) && typeOf(value).getRank() == 2;
}

LogicalResult MatMulOp::verify() {
  Constraints op(*this);
  const Shape &lhs = shapeOf(getLhs()), &rhs = shapeOf(getRhs());
  if (!op.holds("C1", lhs.size() >= 2 && (rhs.size() == 2 || rhs.size() == lhs.size()),
                "matrices, or batches of one rank, but found ", bracketed(lhs), " and ",
                bracketed(rhs)) ||
      !op.hasShape("C2", "rhs", getRhs(), withExtent(rhs, std::ssize(rhs) - 2, lhs.back())))
    return failure();

  Shape lhsBatch(lhs.begin(), lhs.end() - 2), rhsBatch(rhs.begin(), rhs.end() - 2);
  Shape result = joinShapes(lhsBatch, rhsBatch);
  if (!rhsBatch.empty() && !op.broadcasts("C3", rhsBatch, result))
    return failure();
  result.insert(result.end(), {lhs[lhs.size() - 2], rhs.back()});
  if (!op.hasShape("C3", "the result", getResult(), result))
    return failure();
  return success(!getBias() ||
                 (op.holds("C4", isConstantMatrix(getRhs()), "a constant matrix beside a bias") &&
                  op.hasShape("C4", "the bias", getBias(), {rhs.back()})));
}

/// The constraints that convolutions and pools share.
template <typename Op>
static bool hasValidWindow(Op windowed, const Shape &window) {
  Constraints op(windowed);
  size_t rank = shapeOf(windowed.getInput()).size();
  auto isPositive = [&](const char *subject, const Shape &values) {
    return op.hasLength("W2", subject, values.size(), rank - 2) &&
           op.holds("W2", llvm::all_of(values, [](const Dim &dim) { return dim.constant() > 0; }),
                    subject, " to hold positive constants, but found ", bracketed(values));
  };
  const Shape &low = windowed.getLow();
  return op.holds("W1", rank >= 3 && rank <= 5, "an input of rank 3 to 5, but found ", rank) &&
         op.hasLength("W1", "the result's shape", shapeOf(windowed).size(), rank) &&
         isPositive("the window", window) &&
         isPositive("strides", toShape(windowed.getStrides())) &&
         isPositive("dilations", toShape(windowed.getDilations())) &&
         op.hasLength("W2", "low", low.size(), rank - 2) &&
         op.holds("W2",
                  std::is_same_v<Op, ConvTransposeOp> ||
                      llvm::none_of(low, [](const Dim &dim) { return provablyLess(dim, 0); }),
                  "padding of 0 or more, but found ", bracketed(low));
}

static Shape withBatchAndChannels(const Shape &shape, const Dim &batch, const Dim &channels) {
  return withExtent(withExtent(shape, 0, batch), 1, channels);
}

static Shape windowOf(const Shape &filter) {
  return {filter.begin() + std::min<int64_t>(std::ssize(filter), 2), filter.end()};
}

LogicalResult ConvOp::verify() {
  Constraints op(*this);
  const Shape &input = shapeOf(getInput()), &filter = shapeOf(getFilter());
  if (!hasValidWindow(*this, windowOf(filter)))
    return failure();
  auto groups = static_cast<int64_t>(getGroups());
  return success(
      op.holds("C1",
               groups > 0 && filter[0].divideExactly(groups) && filter[1] * groups == input[1],
               "a filter for ", input[1], " channels in ", groups, " groups, but found ",
               bracketed(filter)) &&
      op.hasShape("C2", "the result", getResult(),
                  withBatchAndChannels(getType().getShape(), input[0], filter[0])) &&
      (!getBias() || op.hasShape("C3", "the bias", getBias(), {filter[0]})));
}

LogicalResult ConvTransposeOp::verify() {
  Constraints op(*this);
  const Shape &input = shapeOf(getInput()), &filter = shapeOf(getFilter());
  if (!hasValidWindow(*this, windowOf(filter)))
    return failure();
  auto groups = static_cast<int64_t>(getGroups());
  return success(
      op.holds("C1", groups > 0 && filter[0].divideExactly(groups) && filter[0] == input[1],
               "a filter for ", input[1], " channels in ", groups, " groups, but found ",
               bracketed(filter)) &&
      op.hasShape("C2", "the result", getResult(),
                  withBatchAndChannels(getType().getShape(), input[0], filter[1] * groups)) &&
      (!getBias() || op.hasShape("C3", "the bias", getBias(), {filter[1] * groups})));
}

LogicalResult ResizeOp::verify() {
  Constraints op(*this);
  const Shape &taps = shapeOf(getIndices());
  auto axis = static_cast<int64_t>(getAxis());
  return success(
      op.isAxisOf("C1", axis, getInput()) &&
      op.hasLength("C2", "the shape of the indices", taps.size(), 2) &&
      op.hasShape("C2", "the weights", getWeights(), taps) &&
      op.hasShape("C3", "the result", getResult(), withExtent(shapeOf(getInput()), axis, taps[0])));
}

LogicalResult PoolOp::verify() {
  Constraints op(*this);
  const Shape &input = shapeOf(getInput());
  return success(hasValidWindow(*this, toShape(getWindow())) &&
                 op.holds("C1", getKind() == ReduceKind::Sum || getKind() == ReduceKind::Max,
                          "sum or max, but found ", stringifyEnum(getKind()).str()) &&
                 op.hasShape("C2", "the result", getResult(),
                             withBatchAndChannels(getType().getShape(), input[0], input[1])));
}

LogicalResult AttentionOp::verify() {
  Constraints op(*this);
  const Shape &query = shapeOf(getQuery()), &value = shapeOf(getValue());
  if (!op.hasLength("C1", "the query's shape", query.size(), 4) ||
      !op.hasLength("C1", "the value's shape", value.size(), 4))
    return failure();
  Shape key = withExtent(query, 2, value[2]);
  return success(
      op.hasShape("C1", "the key", getKey(), key) &&
      op.hasShape("C1", "the value", getValue(), withExtent(key, 3, value[3])) &&
      op.hasShape("C2", "the result", getResult(), withExtent(query, 3, value[3])) &&
      (!getMask() || op.broadcasts("C3", shapeOf(getMask()), withExtent(query, 3, value[2]))));
}

LogicalResult SoftmaxOp::verify() {
  return success(Constraints(*this).isAxisOf("C1", getAxis(), getInput()));
}

LogicalResult NormOp::verify() {
  return success(Constraints(*this).holds("C1", getType().getRank() > 0, "an input with an axis"));
}

int64_t RecurrentOp::countStates(CellKind kind) {
  return kind == CellKind::LSTM || kind == CellKind::CoupledLSTM ? 2 : 1;
}

int64_t RecurrentOp::countActivations(CellKind kind) {
  return kind == CellKind::Simple ? 1 : 1 + countStates(kind);
}

int64_t RecurrentOp::countGates(CellKind kind) {
  return kind == CellKind::Simple ? 1 : 2 + countStates(kind);
}

LogicalResult RecurrentOp::verify() {
  Constraints op(*this);
  const Shape &input = shapeOf(getInput());
  if (!op.hasLength("C1", "the states", getStates().size(), countStates(getKind())) ||
      !op.hasLength("C1", "the last states", getLastStates().size(), countStates(getKind())) ||
      !op.hasLength("C1", "the activations", getActivations().size(),
                    countActivations(getKind())) ||
      !op.hasLength("C2", "the input's shape", input.size(), 3) ||
      !op.hasLength("C2", "the weight's shape", shapeOf(getWeight()).size(), 2))
    return failure();
  Dim width = shapeOf(getWeight()).front(), columns = width * countGates(getKind());
  auto isState = [&](Value state) {
    return op.hasShape("C3", "a state", state, {input[1], width});
  };
  return success(
      op.hasShape("C2", "the input", getInput(), withExtent(input, 2, columns)) &&
      op.hasShape("C2", "the weight", getWeight(), {width, columns}) &&
      llvm::all_of(getStates(), isState) && llvm::all_of(getLastStates(), isState) &&
      op.hasShape("C3", "the output", getOutput(), withExtent(input, 2, width)) &&
      (!getBias() || op.hasShape("C4", "the bias", getBias(), {columns})) &&
      (!getLengths() || op.hasShape("C4", "the lengths", getLengths(), {input[1]})) &&
      (!getPeepholes() || op.hasShape("C4", "the peepholes", getPeepholes(), {width * 3})));
}

LogicalResult EmbeddingOp::verify() {
  Constraints op(*this);
  if (!op.holds("C1", isConstantMatrix(getTable()), "the table to be a constant matrix"))
    return failure();
  Shape shape = shapeOf(getIndices());
  shape.push_back(shapeOf(getTable()).back());
  return success(op.hasShape("C2", "the result", getResult(), shape));
}

} // namespace itc::hir
