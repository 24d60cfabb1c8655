//===- ArtifactWriter.cpp - A compiled model as a file, with its report ---===//

#include "itc/Codegen/ArtifactWriter.h"

#include "Kernels/Kernels.h"
#include "itc/Codegen/Storage.h"
#include "itc/Support/Error.h"
#include "itc/Support/Progress.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;
using Json = nlohmann::ordered_json;

static constexpr StringLiteral errorAttrName = "mir.error";

int64_t codegen::originalBytesOf(ModuleOp module) {
  auto bytes = module->getAttrOfType<IntegerAttr>(mir::originalBytesAttrName);
  return bytes ? bytes.getInt() : 0;
}

void codegen::recordErrors(ModuleOp module, ArrayRef<OutputError> outputs, StringRef data,
                           int64_t samples, int64_t blends) {
  Builder builder(module);
  auto entry = [&](const OutputError &error) -> Attribute {
    return builder.getDictionaryAttr({{"output", builder.getStringAttr(error.output)},
                                      {"metric", builder.getStringAttr(error.metric)},
                                      {"limit", builder.getF64FloatAttr(error.limit)},
                                      {"value", builder.getF64FloatAttr(error.value)},
                                      {"strict", builder.getBoolAttr(error.isStrict)},
                                      {"samples", builder.getI64IntegerAttr(samples)},
                                      {"blends", builder.getI64IntegerAttr(blends)},
                                      {"data", builder.getStringAttr(data)}});
  };
  module->setAttr(errorAttrName, builder.getArrayAttr(llvm::map_to_vector(outputs, entry)));
}

/// Four digits, since more would be noise that the artifact pays for.
static Json figure(double value) {
  return std::isfinite(value) ? Json(std::stod(cat(value))) : Json();
}

static Json toJson(Attribute attribute) {
  if (auto number = dyn_cast_if_present<FloatAttr>(attribute))
    return figure(number.getValueAsDouble());
  if (auto integer = dyn_cast_if_present<IntegerAttr>(attribute))
    return isa<BoolAttr>(integer) ? Json(!integer.getValue().isZero()) : Json(integer.getInt());
  auto text = dyn_cast_if_present<StringAttr>(attribute);
  return text ? Json(text.str()) : Json();
}

static Json toJson(const Dim &dim) {
  return dim.constant() ? Json(dim.estimate()) : Json(dim.str());
}

static Json describeTensors(const std::vector<TensorSpec> &specs) {
  Json list = Json::array();
  for (const TensorSpec &spec : specs) {
    Json shape = Json::array();
    for (const Dim &dim : spec.shape)
      shape.push_back(toJson(dim));
    list.push_back({{"name", spec.name}, {"type", nameOf(spec.type)}, {"shape", shape}});
  }
  return list;
}

/// The output that is furthest over its limit, and then all of them.
static Json describeError(ModuleOp module) {
  auto recorded = module->getAttrOfType<ArrayAttr>(errorAttrName);
  Json outputs = Json::array();
  Json worst = {{"metric", nullptr}, {"value", nullptr}, {"data", nullptr}};
  double worstShare = -1;
  for (Attribute element : recorded ? recorded.getValue() : ArrayRef<Attribute>()) {
    auto entry = dyn_cast<DictionaryAttr>(element);
    if (!entry || !entry.getAs<FloatAttr>("value") || !entry.getAs<FloatAttr>("limit"))
      fail("expected each entry of ", errorAttrName.str(), " to have a value and a limit");
    Json &output = outputs.emplace_back();
    for (const char *key : {"output", "metric", "value", "limit", "strict"})
      output[key] = toJson(entry.get(key));
    double share = entry.getAs<FloatAttr>("value").getValueAsDouble() /
                   entry.getAs<FloatAttr>("limit").getValueAsDouble();
    if (share > worstShare)
      worst = {{"metric", output["metric"]},
               {"value", output["value"]},
               {"data", toJson(entry.get("data"))},
               {"samples", toJson(entry.get("samples"))},
               {"blends", toJson(entry.get("blends"))}};
    worstShare = std::max(worstShare, share);
  }
  worst["outputs"] = outputs;
  return worst;
}

static Json describeLayers(ModuleOp module, function_ref<Json(mir::WeightOp)> storedBits) {
  SymbolTable symbols(module);
  Json list = Json::array();
  for (mir::LayerOpInterface layer : mir::layersOf(module)) {
    auto weight = symbols.lookup<mir::WeightOp>(layer.getWeightAttr().getAttr());
    Json &entry = list.emplace_back(Json{{"name", layer.getLayerName().str()},
                                         {"op", layer->getName().stripDialect().str()},
                                         {"weights", weight.getSize()}});
    for (const char *term : {"entropy", "sensitivity", "redundancy", "idm"})
      entry[term] = toJson(weight->getAttr(term));
    ElementType stored = weight.getType().getHostType();
    entry["class"] = toJson(weight.getImportanceAttr());
    entry["bits"] =
        stored == ElementType::I8 ? weight.getBits().value_or(8) : 8 * byteWidth(stored);
    entry["stored_bits"] = storedBits(weight);
    entry["activation_bits"] = isa<mir::EmbeddingOp>(layer)
                                   ? 32
                                   : 8 * byteWidth(mir::typeOf(layer.getInput()).getHostType());
    entry["activation_error"] = toJson(weight.getActivationErrorAttr());
    entry["predicted_error"] = toJson(weight.getPredictedErrorAttr());
    entry["reason"] = toJson(weight.getReasonAttr());
  }
  return list;
}

static std::string describe(ModuleOp module, Json report,
                            function_ref<Json(mir::WeightOp)> storedBits) {
  func::FuncOp function = hir::getMainFunction(module);
  report["inputs"] = describeTensors(hir::getInputs(function));
  report["outputs"] = describeTensors(hir::getOutputs(function));
  report["layers"] = describeLayers(module, storedBits);
  return report.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string codegen::describeModel(ModuleOp module) {
  Dim multiplications;
  module.walk([&](Operation *op) {
    multiplications =
        multiplications + multiplicationsOf(op, std::mem_fn(&mir::LayerOpInterface::lookupWeight));
  });
  Json facts{{"original_bytes", originalBytesOf(module)},
             {"parameters", originalBytesOf(module) / byteWidth(ElementType::F32)},
             {"multiplications", toJson(multiplications)}};
  return describe(module, facts, [](mir::WeightOp) { return Json(); });
}

std::vector<Attachment> codegen::readAttachments(std::span<const std::string> files) {
  std::vector<Attachment> attachments;
  for (Path file : files) {
    std::string name = file.filename();
    if (llvm::is_contained(llvm::map_range(attachments, std::mem_fn(&Attachment::name)), name))
      fail("cannot attach ", file.string(), ": another attachment is called ", name);
    attachments.push_back(Attachment::of(name, sys::mapFile(file).bytes()));
  }
  return attachments;
}

WrittenArtifact codegen::writeArtifact(ModuleOp module, const CompiledModel &model,
                                       ThreadPool &pool, std::span<const Attachment> attachments) {
  std::vector<Constant> constants = model.constants;
  Json storage = describeStorage(module, constants);
  std::vector<Bytes> coded(constants.size());
  Progress progress("coding weights", std::ssize(coded));
  pool.forEach(std::ssize(coded), [&](int64_t index) {
    coded[index] = encodeConstant(constants[index].getTensor());
    progress.advance();
  });

  WrittenArtifact artifact{.originalBytes = originalBytesOf(module)};
  for (const Bytes &constant : coded)
    artifact.weightBytes += std::ssize(constant);
  Json sizes = {{"original_bytes", artifact.originalBytes},
                {"weight_bytes", artifact.weightBytes},
                // A file cannot hold its own size, so its reader fills this in.
                {"artifact_bytes", nullptr},
                {"ratio", static_cast<double>(artifact.originalBytes) /
                              static_cast<double>(artifact.weightBytes)},
                {"error", describeError(module)},
                {"made_with", toJson(module->getAttr(madeWithAttrName))},
                {"storage", storage}};
  std::string report = describe(module, sizes, [&](mir::WeightOp weight) {
    std::optional<int64_t> index = model.find(Constant::of(weight));
    return figure(index ? 8.0 * static_cast<double>(coded[*index].size()) /
                              static_cast<double>(weight.getSize())
                        : 0);
  });
  artifact.bytes = formatArtifact(model.program, coded, report, attachments);
  return artifact;
}
