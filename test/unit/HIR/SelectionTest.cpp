//===- SelectionTest.cpp - Sizes that depend on the data ------------------===//

#include "itc/Frontend/Selection.h"

#include "Compiled.h"
#include "itc/Frontend/ControlFlow.h"

namespace itc::frontend {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST_F(Compiled, ACountIsChecked) {
  Expr x = input({n}), count = input({1}, ElementType::I64);
  compile({narrow(keepFirst(x * 2, 0, count), 0, 1, 1)});
  EXPECT_THAT(run({floats({1, 2, 3}), integers({2})}), ElementsAre(ElementsAre(4)));
  expectFailure({floats({1, 2, 3}), integers({4})}, "count is 4, but must be from 0 to 3");
  expectFailure({floats({1, 2, 3}), integers({-1})}, "count is -1, but must be from 0 to 3");
  expectFailure({floats({1, 2, 3}), integers({1})}, "count is 1, but must be at least 2");
}

TEST_F(Compiled, WorkWaitsForTheSizeThatItUses) {
  Expr x = input({n}) * 2;
  Dim count = flatNonZero(x).dim(0);
  // What is left over is largest when the count is smallest.
  compile({x + count, scan(ReduceKind::Sum, narrow(x, 0, count, n - count) + 1, 0)});
  EXPECT_THAT(run({floats({1, 0, 0})}), ElementsAre(ElementsAre(3, 1, 1), ElementsAre(1, 2)));
  run({Tensor(ElementType::F32, {100000})});
}

TEST_F(Compiled, NonZeroGivesCoordinates) {
  compile({nonZero(input({n, m}))});
  EXPECT_THAT(run({floats({0, 1, 0, 2, 0, NAN}).reshaped({2, 3})})[0],
              ElementsAre(0, 1, 1, 0, 1, 2));
  EXPECT_THAT(run({floats({0, 0}).reshaped({2, 1})})[0], IsEmpty());
  EXPECT_THAT(run({floats({}).reshaped({2, 0})})[0], IsEmpty());
}

TEST_F(Compiled, ASizeLeavesItsBranch) {
  Expr x = input({n});
  compile(branch(
      greater(sum(x, {0}), 0), [&] { return Exprs{flatNonZero(x)}; },
      [&] { return Exprs{graph.sizes({7})}; }));
  EXPECT_THAT(run({floats({1, 0, 1})})[0], ElementsAre(0, 2));
  EXPECT_THAT(run({floats({-1, 0, 0})})[0], ElementsAre(7));
}

TEST_F(Compiled, EachStepBindsItsOwnSize) {
  Expr x = input({n, m});
  auto rowsOfManyLengths = [&] {
    loop(graph, {.sequences = {x}}, [](const Exprs &step) { return Exprs{flatNonZero(step[0])}; });
  };
  EXPECT_THAT(rowsOfManyLengths,
              testing::ThrowsMessage<Error>(testing::HasSubstr("depends on data inside")));

  compile(loop(graph, {.sequences = {x}},
               [](const Exprs &step) { return Exprs{sum(flatNonZero(step[0]), {0})}; }));
  EXPECT_THAT(run({floats({1, 1, 1, 0, 0, 0, 0, 0, 1}).reshaped({3, 3})})[0], ElementsAre(3, 0, 2));
}

TEST_F(Compiled, UniqueComparesWholeRows) {
  Distinct found = unique(input({n, 2}), 0, /*sorted=*/false);
  compile({found.values, found.firsts, found.inverse, found.counts});
  EXPECT_THAT(run({floats({2, 1, 1, 5, 2, 1, 2, 0}).reshaped({4, 2})}),
              ElementsAre(ElementsAre(2, 1, 1, 5, 2, 0), ElementsAre(0, 1, 3),
                          ElementsAre(0, 1, 0, 2), ElementsAre(2, 1, 1)));
  EXPECT_THAT(run({floats({}).reshaped({0, 2})})[0], IsEmpty());
}

TEST_F(Compiled, SuppressionTreatsEachClassApart) {
  Expr boxes = input({1, n, 4}), scores = input({1, 2, n});
  compile({suppressNonMaxima(boxes, scores, graph.scalar(0.5), graph.scalar(0.2), {})});
  EXPECT_THAT(run({floats({0, 0, 4, 4, 4, 4, 0, 1, 8, 8, 9, 9}).reshaped({1, 3, 4}),
                   floats({0.5, 0.4, 0.9, 0.3, 0.6, 0.1}).reshaped({1, 2, 3})})[0],
              ElementsAre(0, 0, 2, 0, 0, 0, 0, 1, 1));
  EXPECT_THAT(run({floats({}).reshaped({1, 0, 4}), floats({}).reshaped({1, 2, 0})})[0], IsEmpty());
}

} // namespace
} // namespace itc::frontend
