//===- OperationsTest.cpp - Symbolic shapes, at every size ----------------===//

#include "itc/Frontend/Operations.h"

#include "itc/Dialect/HIR/Transforms/Interpreter.h"
#include "itc/Dialect/HIR/Transforms/Passes.h"
#include "itc/Support/Error.h"

#include <gmock/gmock.h>

namespace itc::frontend {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Operations : public testing::Test {
protected:
  /// Builds and simplifies a model of one input, whose length is free.
  void build(llvm::function_ref<Expr(Expr)> body) {
    GraphBuilder graph(context);
    Expr result = body(graph.addInput({"x", ElementType::F32, {graph.freeDimension("n", "")}}));
    graph.addOutput("y", result, result.type());
    module = graph.finish();
    mlir::PassManager manager(&context);
    hir::buildSimplifyPipeline(manager);
    ASSERT_TRUE(succeeded(manager.run(*module)));
  }

  /// The model's result for the input 0, 1, ..., `length - 1`.
  Extents run(int64_t length) {
    Tensor input = Tensor::floats(hir::axisRange(0, length));
    return hir::interpret(hir::getMainFunction(*module), {&input, 1}).front().toVector<int64_t>();
  }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  mlir::OwningOpRef<mlir::ModuleOp> module;
};

/// The indices that ONNX's Slice picks.
Extents sliceIndices(int64_t length, int64_t start, int64_t end, int64_t step) {
  auto bound = [&](int64_t index, int64_t lowest) {
    return std::min(std::max(index < 0 ? index + length : index, lowest),
                    step > 0 ? length : length - 1);
  };
  Extents indices;
  int64_t last = bound(end, step > 0 ? 0 : -1);
  for (int64_t index = bound(start, 0); step > 0 ? index < last : index > last; index += step)
    indices.push_back(index);
  return indices;
}

TEST_F(Operations, SlicesClampAtEveryLength) {
  Dim n = Dim::symbol("n");
  Shape bounds{INT64_MIN, -3, -1, 0, 2, INT64_MAX, n - 2, 0 - n, floorDiv(n, 2)};
  for (const Dim &start : bounds) {
    for (const Dim &end : bounds) {
      for (int64_t step : {-2, -1, 1, 3}) {
        build([&](Expr x) { return slice(x, 0, start, end, step); });
        for (int64_t length = 0; length < 6; ++length)
          ASSERT_EQ(run(length),
                    sliceIndices(length, start.estimate(length), end.estimate(length), step))
              << "x[" << start << ":" << end << ":" << step << "] of " << length;
      }
    }
  }
}

TEST_F(Operations, PadsInEveryMode) {
  auto padded = [&](PadMode mode, int64_t low, int64_t length) {
    build([&](Expr x) { return pad(x, {low}, {3}, mode); });
    return run(length);
  };
  EXPECT_THAT(padded(PadMode::Constant, -1, 3), ElementsAre(1, 2, 0, 0, 0));
  EXPECT_THAT(padded(PadMode::Edge, 1, 3), ElementsAre(0, 0, 1, 2, 2, 2, 2));
  EXPECT_THAT(padded(PadMode::Wrap, 1, 3), ElementsAre(2, 0, 1, 2, 0, 1, 2));
  EXPECT_THAT(padded(PadMode::Reflect, 1, 3), ElementsAre(1, 0, 1, 2, 1, 0, 1));
  EXPECT_THAT(padded(PadMode::Reflect, 1, 1), ElementsAre(0, 0, 0, 0, 0));
}

TEST_F(Operations, APoolThatRoundsUpCountsOnlyRealPositions) {
  Window window{{3}, {2}, {1}, {0}, {0}, Window::Padding::Explicit, /*roundsUp=*/true};
  build([&](Expr x) { return averagePool(withRank(x * 2, 3), window, /*countsPadding=*/true); });
  EXPECT_THAT(run(5), ElementsAre(2, 6));
  EXPECT_THAT(run(6), ElementsAre(2, 6, 9));
}

TEST_F(Operations, SamePaddingFollowsTheLength) {
  Window window{{3}, {2}, {1}, {0}, {0}, Window::Padding::SameAfter};
  build([&](Expr x) { return pool(ReduceKind::Sum, withRank(x, 3), window); });
  EXPECT_THAT(run(4), ElementsAre(3, 5));
  EXPECT_THAT(run(5), ElementsAre(1, 6, 7));
}

TEST_F(Operations, AnInexactReshapeIsChecked) {
  build([](Expr x) { return sum(reshape(x, {-1, 2}), {1}); });
  EXPECT_THAT(run(4), ElementsAre(1, 5));
  EXPECT_THAT([&] { run(5); }, ThrowsMessage<Error>(HasSubstr("n is 5")));
}

TEST_F(Operations, BroadcastingChecksFreeExtents) {
  build([](Expr x) { return x + x.graph().constant(Tensor::floats(std::array{10, 20})); });
  EXPECT_THAT(run(2), ElementsAre(10, 21));
  EXPECT_THAT([&] { run(3); }, ThrowsMessage<Error>("n is 3, but must be 2"));
}

TEST_F(Operations, SizesDivideTowardsZero) {
  build([](Expr x) { return x.graph().size(((x.graph().size(x.dim(0)) - 4) / 3).asSize()); });
  for (int64_t length = 0; length < 9; ++length)
    EXPECT_THAT(run(length), ElementsAre((length - 4) / 3));
}

TEST_F(Operations, EinsumContractsSeveralOperands) {
  build([](Expr x) {
    Expr matrix = reshape(x, {2, 2});
    return einsum("ij, kj, ...k -> i...", {matrix, matrix, narrow(x, 0, 1, 2)});
  });
  EXPECT_THAT(run(4), ElementsAre(7, 29));
}

} // namespace
} // namespace itc::frontend
