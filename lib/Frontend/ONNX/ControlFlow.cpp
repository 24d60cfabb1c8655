//===- ControlFlow.cpp - If, Loop and Scan --------------------------------===//

#include "itc/Frontend/ControlFlow.h"

#include "Rules.h"
#include "itc/Frontend/Selection.h"

namespace itc::frontend::onnx {

/// Exporters write "no limit" as the largest integer of 32 or of 64 bits.
static constexpr int64_t unbounded = INT32_MAX;
/// A loop whose shapes change from step to step is written out, if it is this short.
static constexpr int64_t mostUnrolledSteps = 256;

static Results importIf(Node &node) {
  node.ignore({"then_branch", "else_branch"});
  return branch(
      node[0], [&] { return node.call("then_branch", {}); },
      [&] { return node.call("else_branch", {}); });
}

/// Calls a Loop's body, which gives a condition and the carried values before any rows.
static Exprs callBody(Node &node, Expr step, const Exprs &carried) {
  Exprs arguments = carried;
  arguments.insert(arguments.begin(), step);
  Exprs results = node.call("body", arguments);
  if (results.size() < carried.size())
    fail("expected the body to have ", carried.size(), " outputs or more, but found ",
         results.size());
  return results;
}

/// A Loop as a `hir.while`. The first of `carried` is the condition.
static Exprs repeat(Node &node, Exprs carried) {
  GraphBuilder &graph = node.graph();
  Expr most = node.optional(0) ? reshape(node[0], {}) : Expr();
  Loop header{.conditional = true};
  if (most && hir::getDims(most.value()) && most.asSize().constant().value_or(0) < unbounded)
    header.limit = max(most.asSize(), 0);
  // Without a condition among the inputs, the one that the body gives is ignored.
  bool endsOnTime = !node.optional(1);
  if (endsOnTime && !most)
    fail("expected a loop that can end");
  auto continues = [&](Expr condition, Expr steps) {
    return most && !header.limit ? condition & less(steps, most) : condition;
  };

  Shape conditionShape = carried.front().shape();
  auto count = static_cast<int64_t>(carried.size());
  bool startsTrue = hir::getSplat(carried.front().value()) == 1.0, staysTrue = true;
  carried.front() = continues(carried.front(), graph.size(0));
  header.carried = carried;
  header.carried.push_back(graph.size(0));
  Exprs results = loop(graph, header, [&](Exprs arguments) {
    Expr step = arguments.back(),
         isTrue = broadcastTo(graph.scalar(1, ElementType::Bool), conditionShape);
    arguments.pop_back();
    arguments.front() = isTrue;
    Exprs next = callBody(node, step, arguments);
    staysTrue = endsOnTime || hir::getSplat(next.front().value()) == 1.0;
    next.front() = continues(staysTrue ? isTrue : next.front(), step + 1);
    next.insert(next.begin() + count, step + 1);
    return next;
  });

  Expr steps = results[count];
  results.erase(results.begin() + count);
  if (std::ssize(results) > count && !(startsTrue && staysTrue)) {
    Dim length = runtimeSize(steps, results[count].dim(0));
    for (Expr &stack : llvm::drop_begin(results, count))
      stack = narrow(stack, 0, 0, length);
  }
  return results;
}

/// A Loop with each step written out. Gives nothing unless the steps are few and certain.
static std::optional<Exprs> unroll(Node &node, Exprs carried) {
  std::optional<double> most = node.optional(0) ? hir::getSplat(node[0].value()) : std::nullopt;
  if (!most || *most < 1 || *most > mostUnrolledSteps)
    return std::nullopt;
  std::vector<Exprs> stacks;
  for (int64_t step = 0; step < static_cast<int64_t>(*most); ++step) {
    if (node.optional(1) && hir::getSplat(carried.front().value()) != 1.0)
      return std::nullopt;
    Exprs next = callBody(node, node.graph().size(step), carried);
    stacks.resize(next.size() - carried.size());
    for (auto [stack, row] : llvm::zip(stacks, llvm::drop_begin(next, carried.size())))
      stack.push_back(unsqueeze(row, {0}));
    std::copy_n(next.begin(), carried.size(), carried.begin());
  }
  for (const Exprs &stack : stacks)
    carried.push_back(concat(stack, 0));
  return carried;
}

static Results importLoop(Node &node) {
  Exprs carried{node.optional(1) ? node[1] : node.graph().scalar(1, ElementType::Bool)};
  for (size_t index = 2; index < node.inputCount(); ++index)
    carried.push_back(node[index]);
  Exprs results;
  try {
    results = repeat(node, carried);
  } catch (const Error &) {
    std::optional<Exprs> unrolled = unroll(node, carried);
    if (!unrolled)
      throw;
    results = *unrolled;
  }
  results.erase(results.begin());
  return results;
}

static Expr moveAxis(Expr x, int64_t from, int64_t to) {
  Extents order = hir::axisRange(0, x.rank());
  order.erase(order.begin() + x.axis(from));
  order.insert(order.begin() + x.axis(to), x.axis(from));
  return transpose(x, order);
}

/// An attribute with an entry for each of `count` tensors, which are 0 by default.
static Extents listFor(Node &node, const char *name, size_t count) {
  Extents values = node.find<Extents>(name).value_or(Extents(count, 0));
  if (values.size() != count)
    fail("expected '", name, "' to have ", count, " entries, but found ", bracketed(values));
  return values;
}

static Exprs scanOver(Node &node, const Exprs &inputs, const char *directionsName) {
  auto count = node.get<int64_t>("num_scan_inputs");
  if (count < 1 || count > std::ssize(inputs))
    fail("expected from 1 to ", inputs.size(), " scanned inputs, but found ", count);
  Loop header{.carried = {inputs.begin(), inputs.end() - count},
              .sequences = {inputs.end() - count, inputs.end()}};
  Extents axes = listFor(node, "scan_input_axes", count),
          directions = listFor(node, directionsName, count);
  for (auto [sequence, axis, direction] : llvm::zip(header.sequences, axes, directions))
    sequence = moveAxis(direction != 0 ? flip(sequence, axis) : sequence, axis, 0);

  Exprs results =
      loop(node.graph(), header, [&](const Exprs &step) { return node.call("body", step); });
  std::span stacks = std::span(results).subspan(header.carried.size());
  axes = listFor(node, "scan_output_axes", stacks.size());
  directions = listFor(node, "scan_output_directions", stacks.size());
  for (auto [stack, axis, direction] : llvm::zip(stacks, axes, directions))
    stack = moveAxis(direction != 0 ? flip(stack, 0) : stack, 0, axis);
  return results;
}

/// In opset 8 every tensor starts with a batch axis, which is a loop of its own.
static Results importBatchedScan(Node &node) {
  if (node.optional(0))
    fail("sequence lengths are not supported");
  Loop batches;
  for (size_t index = 1; index < node.inputCount(); ++index)
    batches.sequences.push_back(node[index]);
  return loop(node.graph(), batches,
              [&](const Exprs &inputs) { return scanOver(node, inputs, "directions"); });
}

void addControlFlowRules(Rules &rules) {
  rules.add("If", 1, importIf);
  rules.add("Loop", 1, importLoop);
  rules.add("Scan", 8, importBatchedScan);
  rules.add("Scan", 9,
            [](Node &node) { return scanOver(node, node.inputs(), "scan_input_directions"); });
}

} // namespace itc::frontend::onnx
