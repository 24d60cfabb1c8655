//===- Sizes.cpp - Sizes that depend on the data --------------------------===//

#include "Sizes.h"

#include "itc/Support/Error.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;

/// An interval, with the arithmetic that `Dim::evaluate` needs.
struct BoundSizes::Range {
  /// The range of a function that is monotonic in each argument.
  static Range corners(const Range &lhs, const Range &rhs, function_ref<Expr(Expr, Expr)> apply) {
    Expr a = apply(lhs.low, rhs.low), b = apply(lhs.low, rhs.high);
    Expr c = apply(lhs.high, rhs.low), d = apply(lhs.high, rhs.high);
    return {min(min(a, b), min(c, d)), max(max(a, b), max(c, d))};
  }

  Range operator+(const Range &other) const { return {low + other.low, high + other.high}; }
  Range operator*(const Range &other) const { return corners(*this, other, mir::operator*); }

  Range dividedBy(const Range &divisor) const {
    // `Emitter::size` takes a divisor of 0 as 1, and no negative one adds to the magnitude.
    Range quotient = corners(*this, divisor, [](Expr lhs, Expr rhs) {
      return Expr::combine<arith::FloorDivSIOp>(lhs, max(rhs, 1));
    });
    Expr magnitude = max(high, 0 - low), mayFlip = divisor.low < 0;
    return {select(mayFlip, 0 - magnitude, quotient.low),
            select(mayFlip, magnitude, quotient.high)};
  }

  Expr low, high;
};

BoundSizes::BoundSizes(func::FuncOp function) {
  std::vector<std::string> free = freeDimensions(hir::getInputs(function));
  auto isTaken = [&](const std::string &name) {
    return limits.contains(name) || llvm::is_contained(free, name);
  };
  function.walk([&](hir::BindSizeOp op) {
    if (isTaken(op.getName().str()) || !hir::allSymbols(op.getLimit().front(), isTaken))
      fail("expected the size '", op.getName().str(), "' to be new, and its limit to be known");
    limits[op.getName()] = op.getLimit().front();
  });
}

std::optional<Expr> BoundSizes::lookup(const std::string &name) const {
  if (!limits.contains(name))
    return std::nullopt;
  if (!values.contains(name))
    fail("the size '", name, "' is needed where it is not bound");
  return values.at(name);
}

bool BoundSizes::areKnown(const Shape &sizes) const {
  return llvm::all_of(sizes, [&](const Dim &size) {
    return hir::allSymbols(size, [&](const std::string &name) {
      return !limits.contains(name) || values.contains(name);
    });
  });
}

BoundSizes::Range BoundSizes::rangeOf(Emitter &emit, const Dim &size) const {
  auto exactly = [&](const Dim &known) { return Range{emit.size(known), emit.size(known)}; };
  auto ofSymbol = [&](const std::string &name) {
    return limits.contains(name) ? Range{emit.index(0), rangeOf(emit, limits.at(name)).high}
                                 : exactly(Dim::symbol(name));
  };
  auto combine = [](Dim::Kind kind, const Range &lhs, const Range &rhs) {
    if (kind == Dim::Kind::FloorDiv)
      return lhs.dividedBy(rhs);
    return Range::corners(lhs, rhs, kind == Dim::Kind::Min ? mir::min : mir::max);
  };
  return size.evaluate<Range>(exactly, ofSymbol, combine);
}

Expr BoundSizes::upperBound(Emitter &emit, const Dim &size) const {
  return areKnown({size}) ? emit.size(size) : rangeOf(emit, size).high;
}
