//===- BatchingTest.cpp - A batch in parts gives what it gives whole ------===//
//
// `KernelTest::run` compares the two wherever the compiler allows parts.
//
//===----------------------------------------------------------------------===//

#include "KernelTest.h"

using namespace itc;
using hir::ReduceKind;
using hir::shapeOf;

namespace {

/// One function of a batch of five, so that a test can try many.
class Graph : public test::KernelTest {
public:
  /// Whether the compiler lets a chain of such steps run in parts.
  bool splits(llvm::ArrayRef<int64_t> steps) {
    Value x = input({5, 4, 6}, {0});
    for (int64_t step : steps)
      x = apply(step / 3, step % 3, x);
    output(emit.mul(x, x));
    expectAgreement(1e-3);
    return ranInParts;
  }

  enum Kind : uint8_t { Softmax, Mean, Scan, Reverse, Concat, Shift, Take, Swap, Merge, kinds };

private:
  void TestBody() override {}

  Value apply(int64_t kind, int64_t axis, Value x) {
    Shape shape = shapeOf(x), starts(3), low(3);
    Extents steps(3, 1);
    switch (kind) {
    case Softmax:
      return emit.softmax(x, axis);
    case Mean:
      return emit.sub(x, emit.reduce(ReduceKind::Max, x, {axis}));
    case Scan:
      return emit.create<hir::ScanOp>(hir::typeOf(x), ReduceKind::Sum, x, axis);
    case Reverse:
      starts[axis] = shape[axis] - 1;
      steps[axis] = -1;
      return emit.slice(x, starts, steps, shape);
    case Concat:
      starts[axis] = 1;
      return emit.slice(emit.concat({x, emit.add(x, x)}, axis), starts, steps, shape);
    case Shift:
      low[axis] = 1;
      return emit.slice(emit.pad(x, low, starts, 7), starts, steps, shape);
    case Take:
      return emit.add(x, emit.take(x, input(integers(ElementType::I64, {1}, 1, 2)), axis));
    case Swap:
      return emit.reshape(emit.swapAxes(x, axis, (axis + 1) % 3), shape);
    default:
      return emit.reshape(emit.softmax(emit.reshape(x, {shape[0] * 2, 3, 4}), axis), shape);
    }
  }
};

using Batching = testing::TestWithParam<std::string>;

TEST_P(Batching, OnlyWorkWithinASampleIsSplit) {
  for (int64_t kind = 0; kind < Graph::kinds; ++kind) {
    EXPECT_FALSE(Graph().splits({3 * kind})) << kind;
    EXPECT_TRUE(Graph().splits({3 * kind + 1})) << kind;
  }
}

TEST_P(Batching, RandomChains) {
  Random random(7);
  int split = 0;
  for (int trial = 0; trial < 40; ++trial) {
    Extents steps(3);
    std::ranges::generate(steps, [&] { return random.below(int64_t{3} * Graph::kinds); });
    SCOPED_TRACE(testing::PrintToString(steps));
    split += Graph().splits(steps);
  }
  EXPECT_GT(split, 4);
}

INSTANTIATE_TEST_SUITE_P(Host, Batching, testing::Values("host"));

} // namespace
