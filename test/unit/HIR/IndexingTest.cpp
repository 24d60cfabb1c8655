//===- IndexingTest.cpp - Scatter, sort, resize and transposed convolution ===//

#include "Compiled.h"
#include "itc/Frontend/Reordering.h"
#include "itc/Frontend/Resampling.h"

namespace itc::frontend {
namespace {

using testing::ElementsAre;

TEST_F(Compiled, ScatterAppliesUpdatesInOrderAndLeavesItsInput) {
  Expr x = input({n}) * 2, indices = input({m}, ElementType::I64), updates = input({m});
  compile({scatter(x, {indices}, updates), scatter(x, {indices}, updates, ReduceKind::Sum),
           scatter(x, {indices}, updates, ReduceKind::Min), x});
  EXPECT_THAT(run({floats({1, 2, 3}), integers({0, -1, 0}), floats({1, 7, 5})}),
              ElementsAre(ElementsAre(5, 4, 7), ElementsAre(8, 4, 13), ElementsAre(1, 4, 6),
                          ElementsAre(2, 4, 6)));
  run({floats({1}), integers({}), floats({})});
  expectFailure({floats({1, 2, 3}), integers({3}), floats({1})}, "the index 3 is out of range");
}

TEST_F(Compiled, ScatterTakesRows) {
  Expr x = input({4, n}), rows = input({m}, ElementType::I64), updates = input({m, n});
  compile({scatter(x, {unsqueeze(rows, {1}), indicesAlong(x, 1)}, updates, ReduceKind::Prod)});
  run({noise({4, 19}), integers({3, 1, 3}), noise({3, 19})});
}

TEST_F(Compiled, GatherTakesAnAxisOfOneElement) {
  Expr x = input({1});
  compile({gather(x, {input({n}, ElementType::I64)})});
  EXPECT_THAT(run({floats({5}), integers({0, -1})})[0], ElementsAre(5, 5));
}

TEST_F(Compiled, SortIsStableAndPutsNaNLast) {
  Expr x = input({n});
  compile({argSort(x, 0), argSort(x, 0, /*descending=*/true)});
  EXPECT_THAT(run({floats({2, NAN, 0.0F, -0.0F, -INFINITY, 2, -1})}),
              ElementsAre(ElementsAre(4, 6, 2, 3, 0, 5, 1), ElementsAre(1, 0, 5, 2, 3, 6, 4)));
  for (int64_t length : {0, 1, 2, 64, 1001})
    run({noise({length})});
}

TEST_F(Compiled, SortRunsAlongAnyAxis) {
  Expr x = convert(input({n, m, 3}) * 100, ElementType::I8);
  compile({argSort(x, 1), topK(convert(x, ElementType::U8), 2, 0, /*largest=*/true).first});
  run({noise({70, 33, 3})});
}

TEST_F(Compiled, TopKKeepsTheFirstOfEqualElements) {
  Expr x = convert(input({n}) * 20, ElementType::I32), count = input({m});
  compile({topK(x, count.dim(0), 0, /*largest=*/true).second});
  EXPECT_THAT(run({floats({1, 2, 0, 3, 2, 2, 3}), noise({3})})[0], ElementsAre(3, 6, 1));
  for (int64_t wanted : {0, 1, 7, 499, 500, 501, 1000})
    run({noise({1000}), noise({wanted})});
  expectFailure({noise({2}), noise({3})}, "expected 3 entries or more, but found 2");
}

TEST_F(Compiled, TransposedConvolutionAddsEachTap) {
  Expr filter = graph.constant(floats({1, 10, 100}).reshaped({1, 1, 3}));
  auto convolved = [&, x = input({1, 1, n})](int64_t stride, int64_t dilation, int64_t cut) {
    return convolveTransposed(x, filter, {}, {{}, {stride}, {dilation}, {cut}, {cut}}, 1);
  };
  compile({convolved(2, 1, 0), convolved(1, 2, 1), convolved(3, 2, 3), convolved(4, 1, -1)});
  EXPECT_THAT(run({floats({1, 2}).reshaped({1, 1, 2})}),
              ElementsAre(ElementsAre(1, 10, 102, 20, 200), ElementsAre(2, 10, 20, 100),
                          ElementsAre(2, 100), ElementsAre(0, 1, 10, 100, 0, 2, 20, 200, 0)));
  EXPECT_EQ(mir::layersOf(*lowered).size(), 4);
}

TEST_F(Compiled, TransposedConvolutionIsOneLayer) {
  Expr y = convolveTransposed(input({2, 4, n, m}), graph.constant(noise({4, 3, 3, 4})),
                              graph.constant(noise({6})), {{}, {2, 3}, {1, 1}, {1, 0}, {0, 2}}, 2);
  compile({maximum(y, 0)});
  run({noise({2, 4, 5, 7})});
  EXPECT_EQ(mir::layersOf(*lowered).size(), 1);
}

TEST_F(Compiled, ResizeInterpolates) {
  using Filter = Resampling::Filter;
  Expr x = input({n});
  compile({resize(x, {{0, n * 2}}, {}), resize(x, {{0, n * 2}}, {.filter = Filter::Linear}),
           resize(x, {{0, 1}}, {.filter = Filter::Linear, .antialias = true})});
  EXPECT_THAT(run({floats({0, 4})}),
              ElementsAre(ElementsAre(0, 0, 4, 4), ElementsAre(0, 1, 3, 4), ElementsAre(2)));
}

TEST_F(Compiled, ResizeFollowsAConvolution) {
  Expr x = convolve(input({1, 3, n, m}), graph.constant(noise({20, 3, 1, 1})), {},
                    {{1, 1}, {1, 1}, {1, 1}, {0, 0}, {0, 0}}, 1);
  std::vector<ResizedAxis> axes{{2, n * 2}, {3, 9}};
  compile({resize(x, axes, {}), resize(x, axes, {.filter = Resampling::Filter::Cubic})});
  run({noise({1, 3, 5, 7})});
}

} // namespace
} // namespace itc::frontend
