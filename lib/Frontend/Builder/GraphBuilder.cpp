//===- GraphBuilder.cpp - Builds a model, for any framework's front end ---===//

#include "itc/Frontend/GraphBuilder.h"

#include "itc/Support/Error.h"
#include "itc/Support/Limits.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace itc::frontend {

/// Adds `name` to `taken`, with a number after it if it is there already.
static std::string claimName(std::set<std::string> &taken, const std::string &name) {
  std::string candidate = name;
  for (int64_t suffix = 1; !taken.insert(candidate).second; ++suffix)
    candidate = cat(name, "_", suffix);
  return candidate;
}

static std::string toIdentifier(std::string name) {
  std::ranges::replace_if(name, [](char letter) { return !llvm::isAlnum(letter); }, '_');
  return name.empty() || llvm::isDigit(name.front()) ? "_" + name : name;
}

GraphBuilder::GraphBuilder(MLIRContext &context)
    : builder(&context), location(builder.getUnknownLoc()) {
  context.loadDialect<func::FuncDialect, hir::HIRDialect>();
  module = ModuleOp::create(location);
  builder.setInsertionPointToEnd(module->getBody());
  function = func::FuncOp::create(builder, location, hir::mainFunctionName,
                                  builder.getFunctionType({}, {}));
  builder.setInsertionPointToEnd(function.addEntryBlock());
}

Dim GraphBuilder::freeDimension(const std::string &name, const std::string &hint) {
  if (name.empty())
    return Dim::symbol(claimName(symbolNames, toIdentifier(hint)));
  if (!namedDimensions.contains(name))
    namedDimensions[name] = freeDimension("", name);
  return namedDimensions[name];
}

Expr GraphBuilder::addInput(const TensorSpec &spec) {
  Value argument = function.front().addArgument(
      hir::TensorType::get(builder.getContext(), spec.shape, spec.type),
      NameLoc::get(builder.getStringAttr(spec.name)));
  inputNames.push_back(spec.name);
  return {*this, emit().cast(argument, computeType(spec.type))};
}

std::vector<Expr> GraphBuilder::addInputs(std::vector<TensorSpec> specs,
                                          const Specialization &specialization) {
  std::vector<std::optional<Tensor>> fixed = specialization.apply(specs);
  std::vector<Expr> inputs;
  for (auto [spec, value] : llvm::zip_equal(specs, fixed))
    inputs.push_back(inContext(cat("input '", spec.name, "'"),
                               [&] { return value ? constant(*value) : addInput(spec); }));
  return inputs;
}

void GraphBuilder::addOutput(const std::string &name, Expr value, ElementType declaredType) {
  bool converts = isFloat(value.type()) && isFloat(declaredType);
  outputs.push_back(converts ? emit().cast(value.value(), declaredType) : value.value());
  outputNames.push_back(name);
}

OwningOpRef<ModuleOp> GraphBuilder::finish() {
  auto terminator = func::ReturnOp::create(builder, builder.getUnknownLoc(), outputs);
  function.setType(
      builder.getFunctionType(function.front().getArgumentTypes(), terminator.getOperandTypes()));
  for (auto [index, name] : llvm::enumerate(inputNames))
    function.setArgAttr(index, hir::HIRDialect::nameAttrName, builder.getStringAttr(name));
  for (auto [index, name] : llvm::enumerate(outputNames))
    function.setResultAttr(index, hir::HIRDialect::nameAttrName, builder.getStringAttr(name));
  sourceNames.attachTo(*module);
  return std::move(module);
}

void GraphBuilder::enterNode(const std::string &name) {
  if (++nodes > limits::nodes)
    fail("expected at most ", limits::nodes, " nodes, with those of subgraphs and unrolled loops");
  nodeName = name;
  location = NameLoc::get(builder.getStringAttr(name));
  weightNames.clear();
}

void GraphBuilder::nameOperand(Expr value, const std::string &name) {
  if (value && value.rank() >= 2 && isFloat(value.type()) && hir::isConstant(value.value()))
    weightNames.push_back(name);
}

void GraphBuilder::nameResult(Expr value, const std::string &name) {
  hir::addName(value.value(), name);
  if (!name.empty())
    sourceNames.tensors.push_back(name);
}

StringAttr GraphBuilder::newLayerName() {
  std::string name = claimName(layerNames, nodeName.empty() ? "layer" : nodeName);
  if (weightNames.size() == 1)
    sourceNames.weights[name] = weightNames.front();
  weightNames.clear();
  return builder.getStringAttr(name);
}

Expr GraphBuilder::constant(const Tensor &tensor) {
  return {*this, emit().constant(tensor.cast(computeType(tensor.type())))};
}

Expr GraphBuilder::scalar(double value, ElementType type) {
  return constant(Tensor::fromValues(ElementType::F64, {}, std::array{value}).cast(type));
}

Expr GraphBuilder::sizes(const Shape &values) {
  return {*this, emit().sizes(values, {std::ssize(values)})};
}

Expr GraphBuilder::size(const Dim &value) { return {*this, emit().sizes({value}, {})}; }

Expr GraphBuilder::iota(int64_t rank, int64_t axis, const Dim &extent) {
  return {*this, emit().iota(rank, axis, extent)};
}

void GraphBuilder::requireAtMost(const Dim &lhs, const Dim &rhs, const std::string &message) {
  if (hir::provablyAtMost(lhs, rhs))
    return;
  if (hir::provablyLess(rhs, lhs))
    fail(hir::RequireOp::explain(message, lhs, rhs));
  auto condition = hir::DimsAttr::get(builder.getContext(), Shape{lhs, rhs});
  if (conditions.insert(condition).second)
    hir::RequireOp::create(
        builder, location, condition,
        builder.getStringAttr(nodeName.empty() ? message : cat(message, " (in ", nodeName, ")")));
}

void GraphBuilder::requireNonNegative(const Dim &extent) {
  requireAtMost(0, extent,
                extent.constant() ? "expected an extent of 0 or more, but found {1}"
                                  : cat("the input is too small: the extent ", extent, " is {1}"));
}

/// What it costs to compute, and to read.
static std::pair<bool, size_t> complexityOf(const Dim &dim) {
  return {!dim.constant(), dim.name() ? 0 : dim.str().size()};
}

Dim GraphBuilder::unify(const Dim &lhs, const Dim &rhs) {
  if (hir::provablyDifferent(lhs, rhs))
    fail("expected equal sizes, but found ", lhs, " and ", rhs);
  for (const auto &[lower, upper] : {std::pair{lhs, rhs}, std::pair{rhs, lhs}}) {
    std::string message;
    if (lower.constant())
      message = cat(upper, " is {1}, but must be {0}");
    else if (upper.constant())
      message = cat(lower, " is {0}, but must be {1}");
    else if (hir::provablyAtMost(upper, lower))
      message = cat(lower, " is {0}, but can be at most {1}");
    else
      message = cat(lower, " is {0}, but must equal ", upper, ", which is {1}");
    requireAtMost(lower, upper, message);
  }
  return complexityOf(rhs) < complexityOf(lhs) ? rhs : lhs;
}

} // namespace itc::frontend
