//===- Translate.cpp - Walks an ONNX graph and applies the rules ----------===//

#include "Inline.h"
#include "Rules.h"
#include "TensorReader.h"
#include "itc/Frontend/ONNX.h"
#include "itc/Support/Limits.h"

#include "llvm/Support/SaveAndRestore.h"

using ::onnx::GraphProto;
using ::onnx::ModelProto;
using ::onnx::NodeProto;
using ::onnx::ValueInfoProto;

namespace itc::frontend::onnx {

/// The default domain has two names.
static std::string canonicalDomain(const std::string &domain) {
  return domain == "ai.onnx" ? "" : domain;
}

static std::string operatorOf(const NodeProto &node) {
  std::string domain = canonicalDomain(node.domain());
  return domain.empty() ? node.op_type() : cat(domain, ".", node.op_type());
}

static std::string nameOf(const NodeProto &node) {
  return node.name().empty() && node.output_size() > 0 ? node.output(0) : node.name();
}

/// PyTorch calls the node of the module `encoder.dense` `/encoder/dense/MatMul`.
static std::string layerNameOf(const NodeProto &node) {
  if (node.name().empty())
    return nameOf(node);
  std::string name = node.name().substr(node.name().starts_with('/') ? 1 : 0);
  std::ranges::replace(name, '/', '.');
  llvm::StringRef layer = name;
  layer.consume_back("." + node.op_type());
  return layer.str();
}

namespace {

class Translator {
public:
  Translator(mlir::MLIRContext &context, ModelProto &model, const Path &folder)
      : model(model), graph(context), reader(folder) {}

  mlir::OwningOpRef<mlir::ModuleOp> run(const Specialization &specialization);
  Survey survey();

private:
  void readOpsets();
  const Rule *findRule(const NodeProto &node) const;
  /// Maps each operator that has no rule to its first node.
  void collectUnsupported(const GraphProto &body, std::map<std::string, std::string> &found,
                          int depth = 0) const;
  void checkOperators() const;

  TensorSpec readInput(const ValueInfoProto &input);
  void addInputs(const Specialization &specialization);
  void addNode(NodeProto &proto);
  void addOutput(const ValueInfoProto &output);
  Expr lookUp(const std::string &name);
  /// Reads the initializers that a subgraph takes from outside, before its region starts.
  void readCaptures(const GraphProto &body);
  std::vector<Expr> addSubgraph(GraphProto &body, const std::vector<Expr> &arguments);

  ModelProto &model;
  GraphBuilder graph;
  TensorReader reader;
  std::map<std::string, int64_t> opsets;
  /// An initializer is read when it is first used.
  std::map<std::string, ::onnx::TensorProto *> initializers;
  std::map<std::string, Expr> values;
  /// The optional outputs that a rule left out, and what to say if one is used.
  std::map<std::string, std::string> omitted;
};

} // namespace

void Translator::readOpsets() {
  for (const auto &entry : model.opset_import())
    opsets[canonicalDomain(entry.domain())] = entry.version();
  if (opsets.empty())
    fail("expected the model to name its opset");
  if (opsets.contains("") && (opsets[""] < firstOpset || opsets[""] > lastOpset))
    fail("expected an opset from ", firstOpset, " to ", lastOpset, ", but found ", opsets[""]);
}

const Rule *Translator::findRule(const NodeProto &node) const {
  auto opset = opsets.find(canonicalDomain(node.domain()));
  return opset == opsets.end() ? nullptr : Rules::all().find(operatorOf(node), opset->second);
}

void Translator::collectUnsupported(const GraphProto &body,
                                    std::map<std::string, std::string> &found, int depth) const {
  for (const NodeProto &node : body.node()) {
    if (depth > limits::subgraphDepth)
      fail("expected subgraphs that are nested at most ", limits::subgraphDepth, " deep");
    if (!findRule(node))
      found.emplace(operatorOf(node), nameOf(node));
    for (const auto &attribute : node.attribute()) {
      collectUnsupported(attribute.g(), found, depth + 1);
      for (const GraphProto &subgraph : attribute.graphs())
        collectUnsupported(subgraph, found, depth + 1);
    }
  }
}

void Translator::checkOperators() const {
  std::map<std::string, std::string> found;
  collectUnsupported(model.graph(), found);
  if (!found.empty())
    fail("unsupported operators: ", commaSeparated(llvm::map_range(found, [](const auto &entry) {
           return cat(entry.first, " (node '", entry.second, "')");
         })));
}

TensorSpec Translator::readInput(const ValueInfoProto &input) {
  const auto &type = input.type().tensor_type();
  if (!input.type().has_tensor_type() || !type.has_shape())
    fail("expected a tensor of known rank");
  TensorSpec spec{input.name(), toElementType(type.elem_type()), {}};
  for (const auto &dim : type.shape().dim()) {
    // Converters also write -1 or "?" for a free dimension that has no name.
    if (dim.has_dim_value() && dim.dim_value() >= 0)
      spec.shape.emplace_back(dim.dim_value());
    else
      spec.shape.push_back(graph.freeDimension(dim.dim_param() == "?" ? "" : dim.dim_param(),
                                               cat(input.name(), "_", spec.shape.size())));
  }
  return spec;
}

void Translator::addInputs(const Specialization &specialization) {
  std::vector<TensorSpec> specs;
  for (const ValueInfoProto &input : model.graph().input())
    if (!initializers.contains(input.name()))
      specs.push_back(
          inContext(cat("input '", input.name(), "'"), [&] { return readInput(input); }));
  std::vector<Expr> inputs = graph.addInputs(specs, specialization);
  for (auto [spec, input] : llvm::zip_equal(specs, inputs))
    if (!values.emplace(spec.name, input).second)
      fail("input '", spec.name, "': expected each input to have a name of its own");
}

Expr Translator::lookUp(const std::string &name) {
  if (auto value = values.find(name); value != values.end())
    return value->second;
  if (auto initializer = initializers.find(name); initializer != initializers.end())
    return values[name] = inContext(cat("initializer '", name, "'"), [&] {
             return graph.constant(reader.read(*initializer->second));
           });
  if (omitted.contains(name))
    fail("'", name, "' is ", omitted[name], ", which is not supported");
  fail("expected '", name, "' to be an input, an initializer or the output of an earlier node");
}

void Translator::addNode(NodeProto &proto) {
  graph.enterNode(layerNameOf(proto));
  std::vector<Expr> inputs;
  for (const std::string &name : proto.input()) {
    inputs.push_back(name.empty() ? Expr() : lookUp(name));
    graph.nameOperand(inputs.back(), name);
  }
  for (const auto &attribute : proto.attribute())
    readCaptures(attribute.g());

  Node node(proto, std::move(inputs), graph, reader,
            std::bind_front(&Translator::addSubgraph, this));
  Results results = (*findRule(proto))(node);
  node.checkAllAttributesRead();
  for (auto [index, name] : llvm::enumerate(proto.output())) {
    if (index < results.values.size() && results.values[index])
      graph.nameResult(values[name] = results.values[index], name);
    else
      omitted[name] = cat("output ", index, " of ", proto.op_type());
  }
}

void Translator::readCaptures(const GraphProto &body) {
  auto read = [&](const std::string &name) {
    if (initializers.contains(name))
      lookUp(name);
  };
  for (const NodeProto &node : body.node()) {
    llvm::for_each(node.input(), read);
    for (const auto &attribute : node.attribute())
      readCaptures(attribute.g());
  }
  for (const ValueInfoProto &output : body.output())
    read(output.name());
}

std::vector<Expr> Translator::addSubgraph(GraphProto &body, const std::vector<Expr> &arguments) {
  if (body.input_size() != std::ssize(arguments))
    fail("expected a graph with ", arguments.size(), " inputs, but found ", body.input_size());
  llvm::SaveAndRestore outerValues(values);
  llvm::SaveAndRestore outerInitializers(initializers);
  for (auto &initializer : *body.mutable_initializer()) {
    values.erase(initializer.name());
    initializers[initializer.name()] = &initializer;
  }
  for (auto [input, argument] : llvm::zip_equal(body.input(), arguments))
    values[input.name()] = argument;
  for (NodeProto &node : *body.mutable_node())
    inContext(cat("node '", nameOf(node), "' (", node.op_type(), ")"), [&] { addNode(node); });
  std::vector<Expr> results;
  for (const ValueInfoProto &output : body.output())
    results.push_back(lookUp(output.name()));
  return results;
}

void Translator::addOutput(const ValueInfoProto &output) {
  Expr value = lookUp(output.name());
  int declared = output.type().tensor_type().elem_type();
  graph.addOutput(output.name(), value,
                  declared == ::onnx::TensorProto::UNDEFINED ? value.type()
                                                             : toElementType(declared));
}

mlir::OwningOpRef<mlir::ModuleOp> Translator::run(const Specialization &specialization) {
  GraphProto &body = *model.mutable_graph();
  if (body.output().empty())
    fail("expected an ONNX model, but found no graph with outputs");
  if (!body.sparse_initializer().empty())
    fail("sparse initializers are not supported");
  readOpsets();
  checkOperators();

  for (auto &initializer : *body.mutable_initializer())
    initializers[initializer.name()] = &initializer;
  addInputs(specialization);
  for (NodeProto &node : *body.mutable_node())
    inContext(cat("node '", nameOf(node), "' (", node.op_type(), ")"), [&] { addNode(node); });
  for (const ValueInfoProto &output : body.output())
    inContext(cat("output '", output.name(), "'"), [&] { addOutput(output); });
  for (const Path &file : reader.externalFiles())
    graph.addSourceFile(file);
  return graph.finish();
}

Survey Translator::survey() {
  readOpsets();
  Survey found;
  const GraphProto &body = model.graph();
  collectUnsupported(body, found.unsupported);
  std::set<std::string> weights;
  for (const auto &initializer : body.initializer()) {
    weights.insert(initializer.name());
    found.parameters += elementCount(Extents(initializer.dims().begin(), initializer.dims().end()));
  }
  for (const ValueInfoProto &input : body.input())
    if (!weights.contains(input.name()))
      found.inputs.push_back(input.name());
  for (const ValueInfoProto &output : body.output())
    found.outputs.push_back(output.name());
  return found;
}

static ModelProto parseModel(sys::Mapping file) {
  ModelProto model;
  parseMessage(model, file.bytes(), "an ONNX model");
  file = {};
  inlineFunctions(model);
  return model;
}

mlir::OwningOpRef<mlir::ModuleOp> translate(mlir::MLIRContext &context, sys::Mapping file,
                                            const Path &folder,
                                            const Specialization &specialization) {
  ModelProto model = parseModel(std::move(file));
  return Translator(context, model, folder).run(specialization);
}

Survey survey(mlir::MLIRContext &context, sys::Mapping file) {
  ModelProto model = parseModel(std::move(file));
  return Translator(context, model, {}).survey();
}

} // namespace itc::frontend::onnx
