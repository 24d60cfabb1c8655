//===- Elementwise.cpp - Operations on each element -----------------------===//

#include "itc/Frontend/Operations.h"

using mlir::Value;

namespace itc::frontend {

Expr Operand::tensor() const {
  const auto *tensor = std::get_if<Expr>(&content);
  return tensor ? *tensor : Expr();
}

Expr Operand::materialize(GraphBuilder &graph, ElementType type) const {
  if (const auto *number = std::get_if<double>(&content))
    return graph.scalar(*number, type);
  if (const auto *size = std::get_if<Dim>(&content))
    return convert(graph.size(*size), type);
  return tensor();
}

static Expr firstTensor(const Operand &lhs, const Operand &rhs) {
  return lhs.tensor() ? lhs.tensor() : rhs.tensor();
}

/// The operands as hir's elementwise ops take them. Numbers become `type`.
static llvm::SmallVector<Value> align(GraphBuilder &graph, ElementType type,
                                      std::initializer_list<Operand> operands) {
  std::vector<Expr> tensors;
  Shape shape;
  for (const Operand &operand : operands) {
    tensors.push_back(operand.materialize(graph, type));
    shape = broadcastShapes(graph, shape, tensors.back().shape());
  }
  return llvm::map_to_vector(tensors, [&](Expr tensor) { return alignTo(tensor, shape).value(); });
}

Expr unary(UnaryKind kind, Expr x) { return x.with(x.emit().unary(kind, x.value())); }

Expr binary(BinaryKind kind, const Operand &lhs, const Operand &rhs) {
  Expr like = firstTensor(lhs, rhs);
  auto operands = align(like.graph(), like.type(), {lhs, rhs});
  return like.with(like.emit().binary(kind, operands[0], operands[1]));
}

Expr compare(CompareKind kind, const Operand &lhs, const Operand &rhs) {
  Expr like = firstTensor(lhs, rhs);
  auto operands = align(like.graph(), like.type(), {lhs, rhs});
  return like.with(like.emit().compare(kind, operands[0], operands[1]));
}

Expr where(Expr condition, const Operand &lhs, const Operand &rhs) {
  Expr like = firstTensor(lhs, rhs);
  auto operands =
      align(condition.graph(), like ? like.type() : ElementType::F32, {condition, lhs, rhs});
  return condition.with(condition.emit().select(operands[0], operands[1], operands[2]));
}

Expr convert(Expr x, ElementType type) {
  return x.with(x.emit().cast(x.value(), computeType(type)));
}

Expr power(Expr base, Expr exponent) {
  if (isFloat(base.type()))
    return binary(BinaryKind::Pow, base, convert(exponent, base.type()));
  // Powers of integers need more digits than float32 has.
  auto widen = [](Expr x) { return x.with(x.emit().cast(x.value(), ElementType::F64)); };
  return convert(binary(BinaryKind::Pow, widen(base), widen(exponent)), base.type());
}

Expr floorMod(Expr x, const Operand &divisor) {
  Expr modulus = divisor.materialize(x.graph(), x.type());
  Expr rest = binary(BinaryKind::Rem, x, modulus);
  Expr hasWrongSign = (less(rest, 0) & greater(modulus, 0)) | (greater(rest, 0) & less(modulus, 0));
  return where(hasWrongSign, rest + modulus, rest);
}

} // namespace itc::frontend
