//===- Overflow.cpp - Refusing inputs whose sizes would overflow ----------===//
//
// Small inputs can have huge extents, if they are empty, and products of extents grow further.
// So each shape is first computed in doubles, which cannot wrap around.
//
//===----------------------------------------------------------------------===//

#include "EntryPoint.h"
#include "itc/Support/Limits.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;

/// The free extents of every shape in a function, each with the product of the fixed ones.
static std::map<std::string, std::pair<Shape, double>> freeShapesOf(func::FuncOp function) {
  std::map<std::string, std::pair<Shape, double>> shapes;
  auto add = [&](const Shape &shape) {
    Shape free;
    double fixed = 1;
    for (const Dim &dim : shape) {
      if (std::optional<int64_t> extent = dim.constant())
        fixed *= static_cast<double>(std::max<int64_t>(*extent, 1));
      else
        free.push_back(dim);
    }
    auto &[extents, factor] = shapes[bracketed(free)];
    extents = free;
    factor = std::max(factor, fixed);
  };
  function.walk([&](Operation *op) {
    if (auto map = dyn_cast<mir::MapOp>(op))
      add(map.getShape());
    for (Type type : op->getOperandTypes())
      if (auto tensor = dyn_cast<hir::TensorType>(type))
        add(tensor.getShape());
  });
  return shapes;
}

void EntryPointEmitter::checkOverflow() {
  auto number = [&](double value) { return mir::constant(*this, getF64Type(), value); };
  Expr overflows = mir::constant(*this, getI1Type(), 0);
  // A sum or a product that wraps around on the way still ends right, but these would not.
  auto combine = [&](Dim::Kind kind, Expr lhs, Expr rhs) {
    for (const Expr &operand : {lhs, rhs})
      if (!matchPattern(operand.getValue(), m_Constant()))
        overflows = overflows | (operand.apply<math::AbsFOp>() > 0x1p63);
    if (kind == Dim::Kind::FloorDiv)
      return (lhs / select(equal(rhs, 0), number(1), rhs)).apply<math::FloorOp>();
    return kind == Dim::Kind::Min ? min(lhs, rhs) : max(lhs, rhs);
  };
  auto lookup = [&](const std::string &name) {
    return boundSizes.upperBound(*this, Dim::symbol(name)).convert<arith::SIToFPOp>(getF64Type());
  };
  auto shapes = freeShapesOf(function);
  for (const auto &[extents, factor] : llvm::make_second_range(shapes)) {
    Expr elements = number(factor);
    for (const Dim &extent : extents)
      elements = elements * max(extent.evaluate<Expr>(number, lookup, combine), 1);
    overflows = overflows | (elements > limits::elements);
  }
  failIf(overflows, "the inputs are too large: a tensor would have more than 2^48 elements",
         index(0), index(0));
}
