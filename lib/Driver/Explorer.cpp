//===- Explorer.cpp - Files for Model Explorer ----------------------------===//

#include "Explorer.h"

#include "itc/Dialect/HIR/IR/HIROps.h"
#include "itc/Dialect/HIR/IR/Model.h"
#include "itc/Dialect/HIR/IR/SourceNames.h"
#include "itc/Support/Error.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace itc;
using namespace mlir;

static Json attribute(const char *key, const std::string &value) {
  return {{"key", key}, {"value", value}};
}

/// The group of an op: the path of its node in the source.
static std::string namespaceOf(Operation *op) {
  auto node = dyn_cast<NameLoc>(hir::withoutNames(op->getLoc()));
  std::string path = node ? node.getName().getValue().rsplit('.').first.str() : "";
  std::ranges::replace(path, '.', '/');
  return path;
}

namespace {
class GraphWriter {
public:
  explicit GraphWriter(ModuleOp module);

  Json nodes = Json::array();

private:
  Json &addNode(std::string id, const std::string &label, const std::string &group);
  void addOutput(Json &node, Value value, const std::string &name);
  void addEdge(Json &node, Value from);
  void addOp(Operation *op);

  hir::SourceNames names;
  /// The node that gives each value, and the number of that output.
  DenseMap<Value, std::pair<std::string, size_t>> sources;
};
} // namespace

Json &GraphWriter::addNode(std::string id, const std::string &label, const std::string &group) {
  return nodes.emplace_back(Json{{"id", id.empty() ? cat("node ", nodes.size()) : std::move(id)},
                                 {"label", label},
                                 {"namespace", group},
                                 {"incomingEdges", Json::array()},
                                 {"outputsMetadata", Json::array()}});
}

void GraphWriter::addOutput(Json &node, Value value, const std::string &name) {
  Json &outputs = node["outputsMetadata"];
  sources[value] = {node.at("id"), outputs.size()};
  hir::TensorType type = hir::typeOf(value);
  Json attributes =
      Json::array({attribute("tensor_shape", cat(type.getHostType(), bracketed(type.getShape())))});
  if (!name.empty())
    attributes.push_back(attribute("tensor_name", name));
  outputs.push_back({{"id", cat(outputs.size())}, {"attrs", attributes}});
}

void GraphWriter::addEdge(Json &node, Value from) {
  Json &edges = node["incomingEdges"];
  if (auto source = sources.find(from); source != sources.end())
    edges.push_back({{"sourceNodeId", source->second.first},
                     {"sourceNodeOutputId", cat(source->second.second)},
                     {"targetNodeInputId", cat(edges.size())}});
}

void GraphWriter::addOp(Operation *op) {
  std::string id, label = op->getName().stripDialect().str();
  if (auto layer = op->getAttrOfType<StringAttr>("layer")) {
    id = explorer::idOfLayer(layer.str());
    Value weight = op->getOperand(isa<hir::EmbeddingOp>(op) ? 0 : 1);
    if (auto name = names.weights.find(layer.str());
        name != names.weights.end() && hir::isConstant(weight))
      addOutput(addNode("", "weight", namespaceOf(op)), weight, name->second);
  }
  if (auto unary = dyn_cast<hir::UnaryOp>(op))
    label = stringifyEnum(unary.getKind());
  else if (auto binary = dyn_cast<hir::BinaryOp>(op))
    label = stringifyEnum(binary.getKind());

  Json &node = addNode(id, label, namespaceOf(op));
  llvm::SetVector<Value> inputs(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  for (Value input : inputs)
    addEdge(node, input);
  for (Value result : op->getResults()) {
    SmallVector<StringRef> aliases = hir::namesOf(result);
    addOutput(node, result, aliases.empty() ? "" : aliases.front().str());
  }
}

GraphWriter::GraphWriter(ModuleOp module) : names(hir::SourceNames::of(module)) {
  func::FuncOp function = hir::getMainFunction(module);
  for (auto [spec, argument] : llvm::zip(hir::getInputs(function), function.getArguments()))
    addOutput(addNode("", spec.name, ""), argument, spec.name);
  for (Operation &op : function.front().without_terminator())
    if (!isa<hir::ConstantOp>(op) && op.getNumResults() > 0)
      addOp(&op);
  for (auto [spec, result] :
       llvm::zip(hir::getOutputs(function), function.front().getTerminator()->getOperands()))
    addEdge(addNode("", spec.name, ""), result);
}

Json explorer::describeGraph(ModuleOp module) {
  Json graph{{"id", "main"}, {"nodes", GraphWriter(module).nodes}};
  return {{"label", "ITC"}, {"graphs", Json::array({graph})}};
}

Json explorer::describeOverlay(const std::string &name, const Json &values, bool higherIsBetter) {
  Json results = Json::object();
  for (const auto &[key, value] : values.items())
    if (value.is_number() && std::isfinite(value.get<double>()))
      results[key] = {{"value", value}};
  const char *good = "#ffffff", *bad = "#e5484d";
  return {{"name", name},
          {"results", results},
          {"gradient", Json::array({{{"stop", 0}, {"bgColor", higherIsBetter ? bad : good}},
                                    {{"stop", 1}, {"bgColor", higherIsBetter ? good : bad}}})}};
}
