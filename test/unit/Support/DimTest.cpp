//===- DimTest.cpp - Symbolic sizes against integer arithmetic ------------===//

#include "Testing.h"
#include "itc/Support/Signature.h"

#include <cmath>

using namespace itc;
using namespace itc::test;

static int64_t applyToIntegers(Dim::Kind kind, int64_t lhs, int64_t rhs) {
  if (kind == Dim::Kind::FloorDiv)
    return static_cast<int64_t>(
        std::floor(static_cast<long double>(lhs) / static_cast<long double>(rhs)));
  return kind == Dim::Kind::Min ? std::min(lhs, rhs) : std::max(lhs, rhs);
}

namespace {
/// Builds random expressions twice: as a `Dim`, and on the symbols' values.
class DimProperties : public testing::Test {
protected:
  struct Expression {
    Dim dim;
    int64_t value;
  };

  /// Calls `check` with many pairs of expressions, under changing values.
  template <typename Check>
  void forManyPairs(Check check) {
    for (int trial = 0; trial < 2000 && !HasFailure(); ++trial) {
      sizes = {{"a", between(0, 9)}, {"b", between(0, 9)}};
      Expression lhs = draw(3), rhs = draw(2);
      SCOPED_TRACE(cat(lhs.dim, " and ", rhs.dim, " at a = ", sizes["a"], ", b = ", sizes["b"]));
      check(lhs, rhs);
    }
  }

  int64_t valueOf(const Dim &dim) const {
    return dim.evaluate<int64_t>(
        std::identity(), [&](const std::string &name) { return sizes.at(name); }, applyToIntegers);
  }

private:
  int64_t between(int64_t least, int64_t most) {
    return std::uniform_int_distribution(least, most)(random);
  }

  Expression draw(int depth) {
    if (depth == 0 || between(0, 4) == 0) {
      int64_t number = between(-6, 6);
      std::string name = number % 2 == 0 ? "a" : "b";
      return between(0, 1) == 0 ? Expression{number, number}
                                : Expression{Dim::symbol(name), sizes[name]};
    }
    Expression lhs = draw(depth - 1), rhs = draw(depth - 1);
    auto kind = static_cast<Dim::Kind>(between(1, 3));
    int64_t choice = between(0, 5);
    if (choice == 0)
      return {lhs.dim * rhs.dim, lhs.value * rhs.value};
    if (choice == 1)
      return {lhs.dim - rhs.dim, lhs.value - rhs.value};
    if (choice == 2 || rhs.value == 0)
      return {lhs.dim + rhs.dim, lhs.value + rhs.value};
    return {Dim::apply(kind, lhs.dim, rhs.dim), applyToIntegers(kind, lhs.value, rhs.value)};
  }

  std::mt19937 random{1};
  std::map<std::string, int64_t> sizes;
};
} // namespace

TEST_F(DimProperties, SimplifyingKeepsTheValue) {
  forManyPairs(
      [&](const Expression &lhs, const Expression &) { EXPECT_EQ(valueOf(lhs.dim), lhs.value); });
}

TEST_F(DimProperties, ProvenSignsHold) {
  forManyPairs([](const Expression &lhs, const Expression &rhs) {
    EXPECT_TRUE(!(lhs.dim - rhs.dim).isNonNegative() || lhs.value >= rhs.value);
  });
}

TEST_F(DimProperties, PolynomialsAreCanonical) {
  forManyPairs([](const Expression &lhs, const Expression &rhs) {
    EXPECT_EQ((lhs.dim + rhs.dim) * (lhs.dim - rhs.dim), lhs.dim * lhs.dim - rhs.dim * rhs.dim);
    EXPECT_TRUE(rhs.dim == 0 || (lhs.dim * rhs.dim).divideExactly(rhs.dim) == lhs.dim);
  });
}

TEST(Dim, StridesDoNotNest) {
  Dim height = Dim::symbol("height");
  EXPECT_EQ(ceilDiv(ceilDiv(height, 2), 2), ceilDiv(height, 4));
}

TEST(Dim, RefusesImpossibleArithmetic) {
  EXPECT_THAT([] { return Dim(INT64_MAX) + 1; }, failsWith("overflows"));
  EXPECT_THAT([] { return floorDiv(Dim::symbol("n"), 0); }, failsWith("divided by zero"));
}

TEST(Signature, BindsEachFreeDimensionOnce) {
  Dim batch = Dim::symbol("batch");
  std::vector<TensorSpec> inputs{{"x", ElementType::F32, {batch, Dim::symbol("length")}},
                                 {"y", ElementType::F32, {batch}}};
  auto bindWith = [&](int64_t rows) {
    return bindDimensions(
        inputs, std::vector{Tensor(ElementType::F32, {2, 5}), Tensor(ElementType::F32, {rows})});
  };
  EXPECT_EQ(bindWith(2), Extents({2, 5}));
  EXPECT_THAT([&] { bindWith(3); }, failsWith("batch is 2 in 'x'"));
}
