//===- ControlFlow.cpp - Branches and loops -------------------------------===//

#include "itc/Frontend/ControlFlow.h"

#include "itc/Frontend/Selection.h"
#include "itc/Support/Error.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace itc::frontend {

void GraphBuilder::conditionally(function_ref<void()> body) {
  llvm::SaveAndRestore outerConditions(conditions);
  llvm::SaveAndRestore outerName(nodeName);
  llvm::SaveAndRestore outerLocation(location);
  body();
}

static SmallVector<Value> valuesOf(const Exprs &exprs) {
  return llvm::map_to_vector(exprs, [](Expr x) { return x.value(); });
}

static Exprs exprsOf(GraphBuilder &graph, ValueRange values) {
  Exprs exprs;
  for (Value value : values)
    exprs.emplace_back(graph, value);
  return exprs;
}

static Expr toCondition(Expr x) {
  if (x.type() != ElementType::Bool)
    fail("expected a Boolean condition, but found ", x.type());
  return reshape(x, {});
}

namespace {

/// A branch that is built, but for its end.
struct Arm {
  Arm(GraphBuilder &graph, function_ref<Exprs()> body) {
    graph.conditionally([&] { graph.emit().within(region, [&] { results = body(); }); });
  }

  /// The extent or, if the branch itself binds it, its limit.
  Dim capacityOf(Dim extent) {
    for (hir::BindSizeOp op : llvm::reverse(region.front().getOps<hir::BindSizeOp>()))
      if (extent.name() == op.getName())
        extent = op.getLimit().front();
    return extent;
  }

  Region region;
  Exprs results;
};

} // namespace

/// PyTorch exports `squeeze(axis)` as a branch on whether the extent is 1. A rank cannot
/// wait until run time, so the model requires that it is.
static void requireCondition(Expr condition) {
  Value source = condition.value();
  if (auto reshaped = source.getDefiningOp<hir::ReshapeOp>())
    source = reshaped.getInput();
  auto test = source.getDefiningOp<hir::CompareOp>();
  if (!test || test.getKind() != CompareKind::Eq || !hir::getDims(test.getLhs()) ||
      !hir::getDims(test.getRhs()))
    fail("expected the branches to give results of one rank");
  condition.graph().unify(condition.with(test.getLhs()).asSize(),
                          condition.with(test.getRhs()).asSize());
}

/// Gives a result one shape in both arms: where its extents differ it is padded, and each
/// arm gives the true extent as a further result. Returns those axes.
static Extents reconcile(GraphBuilder &graph, Arm &first, Arm &second, size_t index) {
  Shape lhs = first.results[index].shape(), rhs = second.results[index].shape(), room = lhs;
  Extents axes;
  for (int64_t axis : hir::axisRange(0, std::ssize(room)))
    if (lhs[axis] != rhs[axis]) {
      axes.push_back(axis);
      room[axis] = max(first.capacityOf(lhs[axis]), second.capacityOf(rhs[axis]));
    }
  for (Arm *arm : {&first, &second})
    graph.emit().within(arm->region, [&] {
      Expr result = arm->results[index];
      Shape none(room.size(), 0), high = none;
      for (int64_t axis : axes) {
        high[axis] = room[axis] - result.dim(axis);
        arm->results.push_back(graph.size(result.dim(axis)));
      }
      arm->results[index] = result.with(graph.emit().pad(result.value(), none, high, 0));
    });
  return axes;
}

Exprs branch(Expr condition, function_ref<Exprs()> then, function_ref<Exprs()> otherwise) {
  GraphBuilder &graph = condition.graph();
  condition = toCondition(condition);
  if (std::optional<double> known = hir::getSplat(condition.value()))
    return *known != 0 ? then() : otherwise();

  Arm first(graph, then), second(graph, otherwise);
  if (!std::ranges::equal(first.results, second.results, {}, &Expr::type, &Expr::type))
    fail("expected the branches to give results of one number and type");
  if (!std::ranges::equal(first.results, second.results, {}, &Expr::rank, &Expr::rank)) {
    requireCondition(condition);
    return then();
  }

  std::vector<Extents> paddedAxes(first.results.size());
  for (auto [index, axes] : llvm::enumerate(paddedAxes))
    axes = reconcile(graph, first, second, index);
  for (Arm *arm : {&first, &second})
    graph.emit().within(arm->region, [&] { graph.emit().yield(valuesOf(arm->results)); });
  Exprs results =
      exprsOf(graph, graph.emit().branch(condition.value(), first.region, second.region));

  size_t nextExtent = paddedAxes.size();
  for (auto [result, axes] : llvm::zip(results, paddedAxes))
    for (int64_t axis : axes)
      result = keepFirst(result, axis, results[nextExtent++]);
  results.resize(paddedAxes.size());
  return results;
}

Exprs loop(GraphBuilder &graph, Loop header, function_ref<Exprs(const Exprs &)> body) {
  for (Expr &sequence : header.sequences) {
    header.limit = header.limit.value_or(sequence.dim(0));
    sequence =
        conform(sequence, hir::withExtent(sequence.expectRankAtLeast(1).shape(), 0, *header.limit));
  }
  if (header.conditional)
    header.carried.front() = toCondition(header.carried.front());
  else if (!header.limit)
    fail("expected a loop that can end");

  auto step = [&](ValueRange arguments) {
    Exprs results = body(exprsOf(graph, arguments));
    if (results.size() < header.carried.size())
      fail("expected ", header.carried.size(), " carried values, but found ", results.size());
    if (results.size() > header.carried.size() && !header.limit)
      fail("a loop that stacks its results needs a number of steps that is known at compile time");
    if (header.conditional)
      results.front() = toCondition(results.front());
    for (auto [next, initial] : llvm::zip(results, header.carried)) {
      if (next.type() != initial.type())
        fail("expected a carried value to stay ", initial.type(), ", but found ", next.type());
      next = inContext("a carried value", [&] { return conform(next, initial.shape()); });
    }
    return valuesOf(results);
  };
  SmallVector<Value> results;
  graph.conditionally([&] {
    results = graph.emit().loop(
        {header.limit, header.conditional, valuesOf(header.carried), valuesOf(header.sequences)},
        step);
  });
  return exprsOf(graph, results);
}

} // namespace itc::frontend
