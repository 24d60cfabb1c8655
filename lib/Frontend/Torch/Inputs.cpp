//===- Inputs.cpp - A program's inputs and their free dimensions ----------===//
//
// Only the inputs' sizes are taken from the exporter's expressions. All others
// follow from the nodes.
//
//===----------------------------------------------------------------------===//

#include "Inputs.h"

#include "itc/Frontend/Operations.h"
#include "itc/Support/Error.h"
#include "itc/Support/Limits.h"

#include "llvm/ADT/StringExtras.h"

namespace itc::frontend::torch {

/// The `s7` of `Symbol('s7', integer=True)`, or empty for another expression.
static std::string symbolOf(llvm::StringRef expression) {
  return expression.consume_front("Symbol('") ? expression.split('\'').first.str() : "";
}

/// Consumes a sum of products, in sympy's constructor notation.
static Dim parsePolynomial(llvm::StringRef &text, int depth = 0) {
  if (depth > limits::nesting)
    fail("expected a size that is nested at most ", limits::nesting, " deep");
  if (std::string symbol = symbolOf(text); !symbol.empty()) {
    text = text.split(')').second;
    return Dim::symbol(symbol);
  }
  int64_t value = 0;
  if (text.consume_front("Integer(") && !text.consumeInteger(10, value) && text.consume_front(")"))
    return value;
  bool isSum = text.consume_front("Add(");
  if (!isSum && !text.consume_front("Mul("))
    fail("expected a size that is linear in one symbol, but found ", text.str());
  Dim result = parsePolynomial(text, depth + 1);
  while (text.consume_front(", ")) {
    Dim next = parsePolynomial(text, depth + 1);
    result = isSum ? result + next : result * next;
  }
  text.consume_front(")");
  return result;
}

static const std::string *referenceIn(const Call &call, std::string_view argument) {
  auto found = call.inputs.find(argument);
  const auto *value =
      found == call.inputs.end() ? nullptr : found->second.as<Argument::Reference>();
  return value ? &value->name : nullptr;
}

/// Maps a symbol to another that stands for the same size. In `mask[arange(n), ...]`,
/// which is how attention masks are built, the exporter has no need to equate `n` with
/// the mask's batch. They are taken to be one if they were equal in the example.
static std::map<std::string, std::string> findAliases(const Graph &graph) {
  static const std::set<std::string> rearranging{"aten._to_copy", "aten.reshape",   "aten.slice",
                                                 "aten.to",       "aten.unsqueeze", "aten.view"};
  std::set<std::string> ranges;
  std::map<std::string, std::string> aliases;
  for (const Call &call : graph.calls) {
    const std::string *self = referenceIn(call, "self");
    if (call.op == "aten.arange" ||
        (self && ranges.contains(*self) && rearranging.contains(call.op)))
      ranges.insert(call.name);
    if (call.op != "aten.index" || !self || !call.inputs.contains("indices"))
      continue;
    const auto *indices = call.inputs.at("indices").as<Argument::List>();
    const auto *rows =
        indices && !indices->empty() ? indices->front().as<Argument::Reference>() : nullptr;
    if (!rows || !ranges.contains(rows->name))
      continue;
    const auto &indexed = graph.recordOf(*self).sizes, &picked = graph.recordOf(rows->name).sizes;
    if (indexed.empty() || picked.empty() || indexed[0].example != picked[0].example)
      continue;
    std::string alias = symbolOf(indexed[0].expression), symbol = symbolOf(picked[0].expression);
    if (!alias.empty() && !symbol.empty())
      aliases.emplace(alias, symbol);
  }
  return aliases;
}

namespace {

class InputBuilder {
public:
  InputBuilder(const Program &program, Scope &scope)
      : program(program), scope(scope), graph(scope.builder), aliases(findAliases(program.graph)) {}

  TensorSpec describe(const Program::Port &input);
  /// The extents of `value` are those described, but for any that the user fixed.
  void bind(const Program::Port &input, Expr value);
  /// Relates the sizes that are expressions, such as `2 * s7 + 1`, to their symbols.
  void constrainDerivedSizes();
  void constrainRanges();

private:
  Dim extentOf(const RecordedSize &size, const std::string &hint);
  std::string resolve(const std::string &symbol) const {
    return aliases.contains(symbol) ? aliases.at(symbol) : symbol;
  }

  const Program &program;
  Scope &scope;
  GraphBuilder &graph;
  std::map<std::string, std::string> aliases;
  std::map<std::string, Dim> symbols;
  std::vector<std::pair<Dim, std::string>> derivedSizes;
};

} // namespace

Dim InputBuilder::extentOf(const RecordedSize &size, const std::string &hint) {
  if (size.expression.empty()) {
    graph.requireNonNegative(size.example);
    return size.example;
  }
  std::string symbol = resolve(symbolOf(size.expression));
  if (symbol.empty())
    return graph.freeDimension("", hint);
  if (!symbols.contains(symbol))
    symbols[symbol] = graph.freeDimension("", hint);
  return symbols[symbol];
}

static const std::string &valueOf(const Program::Port &input) {
  return input.argument.as<Argument::Reference>()->name;
}

TensorSpec InputBuilder::describe(const Program::Port &input) {
  const TensorRecord &record = program.graph.recordOf(valueOf(input));
  TensorSpec spec{input.name, record.type(), {}};
  for (const RecordedSize &size : record.sizes)
    spec.shape.push_back(extentOf(size, cat(input.name, "_", spec.shape.size())));
  return spec;
}

void InputBuilder::bind(const Program::Port &input, Expr value) {
  scope.bind(valueOf(input), value);
  for (auto [size, extent] :
       llvm::zip(program.graph.recordOf(valueOf(input)).sizes, value.shape())) {
    if (std::string symbol = resolve(symbolOf(size.expression)); !symbol.empty())
      symbols[symbol] = extent;
    else if (!size.expression.empty())
      derivedSizes.emplace_back(extent, size.expression);
  }
}

void InputBuilder::constrainDerivedSizes() {
  for (const auto &[extent, expression] : derivedSizes) {
    llvm::StringRef text = expression;
    Dim size = parsePolynomial(text);
    if (size.constant()) {
      graph.unify(extent, size);
      continue;
    }
    const Dim::Term &lead = size.terms().front();
    const std::string &name = lead.atoms.front()->text;
    Dim offset = size - Dim::symbol(name) * lead.coefficient;
    if (!offset.constant())
      fail("expected a size that is linear in one symbol, but found ", size);
    auto root = symbols.try_emplace(resolve(name), floorDiv(extent - offset, lead.coefficient));
    graph.unify(extent, root.first->second * lead.coefficient + offset);
  }
}

void InputBuilder::constrainRanges() {
  for (const auto &[symbol, range] : program.ranges) {
    auto found = symbols.find(resolve(symbol));
    if (found == symbols.end())
      continue;
    const Dim &size = found->second;
    // A least size of 2 means only that the exporter sets 0 and 1 aside.
    if (range.least > 2)
      graph.requireAtMost(*range.least, size, cat(size, " is {1}, but must be at least {0}"));
    if (range.most)
      graph.requireAtMost(size, *range.most, cat(size, " is {0}, but can be at most {1}"));
  }
}

void addInputs(const Program &program, const Specialization &specialization, Scope &scope) {
  InputBuilder builder(program, scope);
  std::vector<TensorSpec> specs;
  specs.reserve(program.inputs.size());
  for (const Program::Port &input : program.inputs)
    specs.push_back(
        inContext(cat("input '", input.name, "'"), [&] { return builder.describe(input); }));
  for (auto [input, value] :
       llvm::zip_equal(program.inputs, scope.builder.addInputs(specs, specialization)))
    builder.bind(input, value);
  builder.constrainDerivedSizes();
  builder.constrainRanges();
}

} // namespace itc::frontend::torch
