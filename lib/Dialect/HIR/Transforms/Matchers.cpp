//===- Matchers.cpp - Sees through the ways to spell one formula ----------===//

#include "Matchers.h"

#include <cmath>

using namespace mlir;

namespace itc::hir {

Value matchUnary(UnaryKind kind, Value value) {
  auto op = value.getDefiningOp<UnaryOp>();
  return op && op.getKind() == kind ? op.getInput() : Value();
}

BinaryOp matchBinary(BinaryKind kind, Value value) {
  auto op = value.getDefiningOp<BinaryOp>();
  return op && op.getKind() == kind ? op : BinaryOp();
}

SmallVector<std::pair<Value, Value>, 2> commutedOperands(BinaryKind kind, Value value) {
  BinaryOp op = matchBinary(kind, value);
  if (!op)
    return {};
  return {{op.getLhs(), op.getRhs()}, {op.getRhs(), op.getLhs()}};
}

static std::optional<Scaled> peelFactor(Value value) {
  for (auto [operand, other] : commutedOperands(BinaryKind::Mul, value))
    if (std::optional<double> factor = getSplat(other))
      return Scaled{operand, *factor};
  if (BinaryOp quotient = matchBinary(BinaryKind::Div, value))
    if (std::optional<double> divisor = getSplat(quotient.getRhs()))
      return Scaled{quotient.getLhs(), 1 / *divisor};
  return std::nullopt;
}

SmallVector<Scaled> scalings(Value value) {
  SmallVector<Scaled> all{{value, 1}};
  while (std::optional<Scaled> next = peelFactor(all.back().value)) {
    if (next->value.getType() != value.getType() || !std::isnormal(next->factor))
      break;
    all.push_back({next->value, all.back().factor * next->factor});
  }
  return all;
}

bool isClose(double found, double expected) {
  constexpr double tolerance = 1e-5;
  return std::abs(found - expected) <= tolerance * std::abs(expected);
}

} // namespace itc::hir
