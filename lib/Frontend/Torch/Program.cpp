//===- Program.cpp - Decodes the JSON of an exported program --------------===//
//
// The schema is that of PyTorch's torch/_export/serde/schema.py. A union is an
// object with one key.
//
//===----------------------------------------------------------------------===//

#include "Program.h"

#include "itc/Support/Error.h"
#include "itc/Support/Limits.h"

#include <nlohmann/json.hpp>

using Json = nlohmann::json;

namespace itc::frontend::torch {

static std::pair<std::string, const Json &> openUnion(const Json &json) {
  if (!json.is_object() || json.size() != 1)
    fail("the program is malformed: expected an object with one key, but found ", json.type_name());
  return {json.begin().key(), json.front()};
}

//===----------------------------------------------------------------------===//
// Graphs
//===----------------------------------------------------------------------===//

static Graph parseGraph(const Json &json);

static double parseFloat(const Json &json) {
  if (json == "Infinity" || json == "-Infinity")
    return json == "Infinity" ? HUGE_VAL : -HUGE_VAL;
  return json == "NaN" ? std::nan("") : json.get<double>();
}

static Argument parseArgument(const Json &json);

static Argument parseArgument(llvm::StringRef tag, const Json &json) {
  if (json.is_array() && tag.consume_back("s")) {
    Argument::List items;
    for (const Json &item : json)
      items.push_back(parseArgument(tag, item));
    return {items};
  }
  if (tag.starts_with("as_sym_") || tag == "as_optional_tensor")
    return parseArgument(json);
  if (tag == "as_tensor" || tag == "as_name")
    return {Argument::Reference{tag == "as_name" ? json : json.at("name")}};
  if (tag == "as_none")
    return {};
  if (tag == "as_bool")
    return {json.get<bool>()};
  if (tag == "as_int" || tag == "as_scalar_type")
    return {json.get<int64_t>()};
  if (tag == "as_float")
    return {parseFloat(json)};
  if (tag == "as_string")
    return {json.get<std::string>()};
  if (tag == "as_graph")
    return {std::make_shared<const Graph>(parseGraph(json.at("graph")))};
  return {Argument::Opaque{tag.str()}};
}

static Argument parseArgument(const Json &json) {
  auto [tag, content] = openUnion(json);
  return parseArgument(tag, content);
}

static std::vector<Argument> parseFlattened(const Json &list) {
  std::vector<Argument> arguments;
  for (const Json &item : list) {
    Argument argument = parseArgument(item);
    if (const auto *items = argument.as<Argument::List>())
      llvm::append_range(arguments, *items);
    else
      arguments.push_back(argument);
  }
  return arguments;
}

static RecordedSize parseSize(const Json &json) {
  auto [tag, content] = openUnion(json);
  if (tag == "as_int")
    return {"", content};
  // The exporter itself takes a size that depends on data to be 2 or more.
  const Json &hint = content.at("hint");
  return {content.at("expr_str"), hint.is_null() ? 2 : hint.at("as_int").get<int64_t>()};
}

static TensorRecord parseRecord(const Json &json) {
  constexpr int64_t stridedLayout = 7;
  TensorRecord record;
  record.scalarType = json.at("dtype");
  record.isStrided = json.at("layout") == stridedLayout;
  record.offset = parseSize(json.at("storage_offset"));
  for (const Json &size : json.at("sizes"))
    record.sizes.push_back(parseSize(size));
  for (const Json &stride : json.at("strides"))
    record.strides.push_back(parseSize(stride));
  if (record.isStrided && record.strides.size() != record.sizes.size())
    fail("the program is malformed: expected a stride for each axis");
  return record;
}

static Call parseCall(const Json &json) {
  Call call;
  std::string target = json.at("target");
  llvm::StringRef op = target, overload;
  if (op.consume_front("torch.ops.") && !op.starts_with("higher_order."))
    std::tie(op, overload) = op.rsplit('.');
  call.op = op;
  call.overload = overload;

  for (const Json &input : json.at("inputs"))
    call.inputs.emplace(op.starts_with("aten.") ? input.at("name").get<std::string>()
                                                : std::to_string(call.inputs.size()),
                        parseArgument(input.at("arg")));
  call.outputs = parseFlattened(json.at("outputs"));
  const auto *first = call.outputs.empty() ? nullptr : call.outputs[0].as<Argument::Reference>();
  call.name = first ? first->name : call.op;

  // The stack holds `key,path,type` for each module, joined by semicolons.
  std::string stack = json.at("metadata").value("nn_module_stack", "");
  llvm::StringRef innermost = llvm::StringRef(stack).substr(stack.rfind(';') + 1);
  call.module = innermost.rsplit(',').first.split(',').second;
  return call;
}

static Graph parseGraph(const Json &json) {
  Graph graph;
  graph.inputs = parseFlattened(json.at("inputs"));
  graph.outputs = parseFlattened(json.at("outputs"));
  for (const Json &node : json.at("nodes"))
    graph.calls.push_back(parseCall(node));
  for (const auto &[name, record] : json.at("tensor_values").items())
    graph.tensors[name] = parseRecord(record);
  return graph;
}

const TensorRecord &Graph::recordOf(const std::string &name) const {
  auto record = tensors.find(name);
  if (record == tensors.end())
    fail("expected '", name, "' to be a tensor");
  return record->second;
}

//===----------------------------------------------------------------------===//
// The signature
//===----------------------------------------------------------------------===//

/// Copying a value recurses, as reading it does, so its depth is bounded. nlohmann's own way to
/// watch the depth takes time that is quadratic in an object's size.
static Json parseJson(const std::string &text, bool throws = true) {
  Json whole = Json::parse(text, nullptr, throws);
  std::vector<const Json *> level{&whole};
  for (int depth = 0; !level.empty(); ++depth) {
    if (depth > limits::nesting)
      fail("expected JSON that is nested at most ", limits::nesting, " deep");
    for (const Json *parent : std::exchange(level, {}))
      if (parent->is_structured())
        llvm::append_range(level, llvm::make_pointer_range(*parent));
  }
  return whole;
}

/// The keys of a node in a tree of Python containers, if it is a dictionary.
static std::vector<std::string> keysOf(const Json &tree) {
  const Json &context = tree.at("context");
  Json keys =
      context.is_string() ? parseJson(context.get<std::string>(), /*throws=*/false) : context;
  if (!keys.is_array() || keys.size() != tree.at("children_spec").size() ||
      !llvm::all_of(keys, [](const Json &key) { return key.is_string(); }))
    return {};
  return keys;
}

/// Names each leaf by its path from `tree`, which is called `path`.
static void nameLeaves(const Json &tree, const std::string &path, std::vector<std::string> &names) {
  if (tree.at("type").is_null()) {
    names.push_back(path);
    return;
  }
  std::vector<std::string> keys = keysOf(tree);
  for (auto [index, child] : llvm::enumerate(tree.at("children_spec")))
    nameLeaves(child, cat(path, path.empty() ? "" : "_", keys.empty() ? cat(index) : keys[index]),
               names);
}

static Json parseTree(const Json &signature, const char *key) {
  return parseJson(signature.at(key).get<std::string>()).at(1);
}

/// Empty where the archive does not record the names of `forward`'s arguments.
static std::vector<std::string> inputNames(const Json &signature) {
  Json arguments = signature.value("forward_arg_names", Json());
  Json tree = parseTree(signature, "in_spec");
  std::vector<std::string> names;
  size_t position = 0;
  for (const Json &group : tree.at("children_spec"))
    for (const Json &child : group.at("children_spec"))
      if (position < arguments.size())
        nameLeaves(child, arguments.at(position++), names);
  return names;
}

/// Empty unless the program returns a dictionary.
static std::vector<std::string> outputNames(const Json &signature) {
  Json tree = parseTree(signature, "out_spec");
  std::vector<std::string> names;
  if (!keysOf(tree).empty())
    nameLeaves(tree, "", names);
  return names;
}

/// The parameters, buffers and constants by their dotted names, each with its folder.
static Json readPayloads(const Archive &archive, const std::string &program) {
  Json payloads = Json::object();
  for (const char *kind : {"weights", "constants"}) {
    std::string folder = cat("data/", kind, "/");
    Json config = parseJson(archive.readText(cat(folder, program, "_", kind, "_config.json")));
    for (const auto &[name, payload] : config.at("config").items())
      (payloads[name] = payload)["folder"] = folder;
  }
  return payloads;
}

static Weight findWeight(const Json &payloads, const std::string &name) {
  if (!payloads.contains(name))
    fail("the archive lacks the weight '", name, "'");
  const Json &payload = payloads.at(name);
  if (payload.at("use_pickle"))
    fail("the weight '", name, "' is pickled, as tensor subclasses are, which is not supported");
  return {name,
          payload.at("folder").get<std::string>() + payload.at("path_name").get<std::string>(),
          parseRecord(payload.at("tensor_meta"))};
}

static void parseInputs(const Json &specs, const std::vector<std::string> &names,
                        const Json &payloads, Program &program) {
  size_t position = 0;
  for (const Json &item : specs) {
    auto [kind, spec] = openUnion(item);
    if (kind == "parameter" || kind == "buffer" || kind == "tensor_constant") {
      program.weights[spec.at("arg").at("name")] = findWeight(payloads, spec.at(kind + "_name"));
      continue;
    }
    if (kind != "user_input" && kind != "constant_input")
      fail("inputs of the kind ", kind, " are not supported");
    // A Python value was fixed at export, and is part of the graph.
    Argument argument = kind == "user_input" ? parseArgument(spec.at("arg")) : Argument();
    if (const auto *value = argument.as<Argument::Reference>())
      program.inputs.push_back({position < names.size() ? names[position] : value->name, argument});
    ++position;
  }
}

static void parseOutputs(const Json &specs, const std::vector<std::string> &names,
                         Program &program) {
  size_t position = 0;
  for (const Json &item : specs) {
    auto [kind, spec] = openUnion(item);
    if (kind == "user_input_mutation")
      continue;
    if (kind == "buffer_mutation")
      fail(refusalToChange(spec.at("buffer_name")));
    if (kind != "user_output")
      fail("outputs of the kind ", kind, " are not supported");
    if (Argument argument = parseArgument(spec.at("arg")); !argument.isNone())
      program.outputs.push_back(
          {position < names.size() ? names[position] : cat("output_", program.outputs.size()),
           argument});
    ++position;
  }
}

static Program parseProgram(const Json &json, const Json &payloads) {
  constexpr int64_t schemaVersion = 8;
  if (int64_t major = json.at("schema_version").at("major"); major != schemaVersion)
    fail("expected version ", schemaVersion, " of the program's schema, but found ", major);
  const Json &module = json.at("graph_module");
  const Json &specs = module.at("signature");
  const Json &signature = module.at("module_call_graph").at(0).at("signature");

  Program program;
  program.graph = parseGraph(module.at("graph"));
  parseInputs(specs.at("input_specs"), inputNames(signature), payloads, program);
  parseOutputs(specs.at("output_specs"), outputNames(signature), program);
  auto bound = [](const Json &value) {
    return value.is_null() ? std::nullopt : std::optional(value.get<int64_t>());
  };
  for (const auto &[symbol, range] : json.at("range_constraints").items())
    program.ranges[symbol] = {bound(range.at("min_val")), bound(range.at("max_val"))};
  return program;
}

Program readProgram(const Archive &archive, const std::string &name) {
  try {
    return parseProgram(parseJson(archive.readText(cat("models/", name, ".json"))),
                        readPayloads(archive, name));
  } catch (const Json::exception &error) {
    fail("the program is malformed: ", error.what());
  }
}

} // namespace itc::frontend::torch
