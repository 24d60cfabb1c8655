//===- ControlFlowTest.cpp - Branches, loops and recurrent layers ---------===//

#include "itc/Frontend/ControlFlow.h"

#include "Compiled.h"
#include "itc/Frontend/Reordering.h"

namespace itc::frontend {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Tensor truth(bool value) { return Tensor::fromValues(ElementType::Bool, {}, std::array{value}); }

TEST_F(Compiled, OnlyTheBranchThatRunsIsChecked) {
  Expr condition = input({}, ElementType::Bool), x = input({n}),
       index = input({1}, ElementType::I64);
  compile(branch(
      condition, [&] { return Exprs{narrow(x, 0, 2, 1)}; },
      [&] { return Exprs{gather(x, {index})}; }));
  EXPECT_THAT(run({truth(true), floats({1, 2, 3}), integers({9})}), ElementsAre(ElementsAre(3)));
  EXPECT_THAT(run({truth(false), floats({1, 2}), integers({1})}), ElementsAre(ElementsAre(2)));
  expectFailure({truth(true), floats({1, 2}), integers({0})}, "n is 2, but must be at least 3");
  expectFailure({truth(false), floats({1, 2}), integers({9})}, "the index 9 is out of range");
}

TEST_F(Compiled, ACheckInABranchDoesNotStandForOneOutside) {
  Expr condition = input({}, ElementType::Bool), x = input({n});
  Expr chosen = branch(
      condition, [&] { return Exprs{narrow(x, 0, 2, 1)}; }, [&] { return Exprs{sum(x, {0})}; })[0];
  compile({chosen + narrow(x, 0, 2, 1)});
  expectFailure({truth(false), floats({1, 2})}, "n is 2, but must be at least 3");
}

TEST_F(Compiled, BranchesMayDifferInAnExtent) {
  Expr condition = input({}, ElementType::Bool), x = input({n}), y = input({m});
  compile(branch(condition, [&] { return Exprs{x, x}; }, [&] { return Exprs{y * 2, x}; }));
  EXPECT_THAT(run({truth(true), floats({1}), floats({2, 3})}),
              ElementsAre(ElementsAre(1), ElementsAre(1)));
  EXPECT_THAT(run({truth(false), floats({1}), floats({2, 3})}),
              ElementsAre(ElementsAre(4, 6), ElementsAre(1)));
}

TEST_F(Compiled, BranchesOfTwoRanksAreRefused) {
  Expr condition = input({}, ElementType::Bool), x = input({1});
  auto build = [&] {
    branch(condition, [&] { return Exprs{x}; }, [&] { return Exprs{squeeze(x, {0})}; });
  };
  EXPECT_THAT(build, testing::ThrowsMessage<Error>(testing::HasSubstr("results of one rank")));
}

TEST_F(Compiled, CarriedValuesMayTradePlaces) {
  Expr x = input({n});
  compile(loop(graph, {.carried = {graph.scalar(0), graph.scalar(1)}, .sequences = {flip(x, 0)}},
               [](const Exprs &step) {
                 Expr next = step[0] + step[1];
                 return Exprs{step[1], next, next, step[2]};
               }));
  EXPECT_THAT(run({floats({7, 8, 9})}), ElementsAre(ElementsAre(2), ElementsAre(3),
                                                    ElementsAre(1, 2, 3), ElementsAre(9, 8, 7)));
  EXPECT_THAT(run({floats({})}), ElementsAre(ElementsAre(0), ElementsAre(1), IsEmpty(), IsEmpty()));
}

TEST_F(Compiled, AConditionEndsALoopAndLeavesZeros) {
  Expr x = input({});
  compile(
      loop(graph, {.limit = 4, .conditional = true, .carried = {less(x, 10), x}},
           [](const Exprs &step) { return Exprs{less(step[1] * 2, 10), step[1] * 2, step[1]}; }));
  EXPECT_THAT(run({floats({0.5}).reshaped({})})[2], ElementsAre(0.5, 1, 2, 4));
  EXPECT_THAT(run({floats({3}).reshaped({})})[2], ElementsAre(3, 6, 0, 0));
}

TEST_F(Compiled, WhatALoopReadsFromOutsideOutlivesIt) {
  Expr x = input({n, m, 8}), outside = softmax(input({8}), 0);
  auto inner = [&](const Exprs &step) {
    Expr mixed = scatter(outside, {argSort(step[1], 0)}, step[0], ReduceKind::Sum);
    return branch(
        greater(sum(step[1], {0}), 0),
        [&] { return Exprs{scan(ReduceKind::Max, mixed, 0), mixed}; },
        [&] { return Exprs{step[0], scan(ReduceKind::Sum, mixed, 0)}; });
  };
  compile(loop(graph, {.carried = {outside}, .sequences = {x}}, [&](const Exprs &step) {
    return loop(graph, {.carried = {step[0]}, .sequences = {step[1]}}, inner);
  }));
  run({noise({3, 5, 8}), noise({8})});
}

TEST_F(Compiled, RecurrentLayersStopAtEachLength) {
  Expr x = input({n, m, 1}), lengths = input({m}, ElementType::I64);
  Expr one = graph.constant(floats({1}).reshaped({1, 1}));
  compile(recur(x, {.kind = hir::CellKind::Simple,
                    .inputWeight = one,
                    .stateWeight = one * 2,
                    .lengths = lengths,
                    .activations = {hir::Activation::Relu},
                    .reverse = true}));
  EXPECT_THAT(run({floats({1, 1, 2, 2, 3, 3}).reshaped({3, 2, 1}), integers({3, 2})}),
              ElementsAre(ElementsAre(17, 5, 8, 2, 3, 0), ElementsAre(17, 5)));
}

TEST_F(Compiled, BothWeightsOfACellAreLayers) {
  Expr x = input({n, m, 5});
  Exprs outputs;
  for (hir::CellKind kind : {hir::CellKind::LSTM, hir::CellKind::GRU}) {
    int64_t columns = 19 * hir::RecurrentOp::countGates(kind);
    llvm::append_range(
        outputs,
        recur(x, {kind, graph.constant(noise({columns, 5})), graph.constant(noise({columns, 19})),
                  graph.constant(noise({columns})), graph.constant(noise({columns}))}));
  }
  compile(outputs);
  run({noise({7, 3, 5})});
  EXPECT_EQ(mir::layersOf(*lowered).size(), 4);
}

} // namespace
} // namespace itc::frontend
