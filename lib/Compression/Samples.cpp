//===- Samples.cpp - The inputs that a model is measured on ---------------===//

#include "itc/Compression/Samples.h"

#include "itc/Dialect/HIR/IR/Model.h"
#include "itc/Dialect/MIR/IR/Strided.h"
#include "itc/Frontend/ONNX.h"
#include "itc/Numerics/Basics.h"
#include "itc/Support/Error.h"

using namespace mlir;
using namespace itc;

Samples::Samples(const DataSet &data, bool areGenerated) : areGenerated(areGenerated) {
  if (data.size() == 1) {
    fitting = probing = heldOut = data;
    return;
  }
  Random random(0);
  int64_t toHold = std::max<int64_t>(data.size() / 4, 1);
  for (int64_t index = 0; index < data.size(); ++index) {
    bool held = random.below(data.size() - index) < toHold - heldOut.size();
    (held ? heldOut : fitting).entries.push_back(data.entries[index]);
  }
  probing = fitting;
}

static Wiring wiringOf(ModuleOp module, std::span<const std::string> state) {
  func::FuncOp function = hir::getMainFunction(module);
  return Wiring(hir::getInputs(function), hir::getOutputs(function), state);
}

DataSet itc::openData(ModuleOp module, const Path &path, std::span<const std::string> state) {
  return DataSet::open(path, wiringOf(module, state), frontend::onnx::readTensorFile);
}

/// The least size that an argument is checked against as an index, if it is one.
static std::optional<int64_t> indexLimit(func::FuncOp function, BlockArgument argument) {
  std::optional<int64_t> limit;
  function.walk([&](mir::CheckIndicesOp check) {
    // Look through what has one operand, such as casts and copies.
    Value source = check.getIndices();
    while (source.getDefiningOp() && source.getDefiningOp()->getNumOperands() == 1)
      source = source.getDefiningOp()->getOperand(0);
    if (int64_t size = check.getSize().front().estimate(/*size=*/1); source == argument)
      limit = std::min(limit.value_or(size), size);
  });
  return limit;
}

static Tensor generateInput(const TensorSpec &input, const Extents &shape,
                            std::optional<int64_t> limit, Random &random) {
  Tensor tensor(input.type, shape);
  bool isMask = StringRef(input.name).contains_insensitive("mask");
  for (int64_t index = 0; index < tensor.size(); ++index) {
    if (isFloat(input.type))
      tensor.set(index, isMask ? 1 : random.normal());
    else if (limit)
      tensor.set(index, random.below(std::max<int64_t>(*limit, 1)));
    else
      tensor.set(index,
                 input.type == ElementType::U8 && input.shape.size() > 2 ? random.below(256) : 1);
  }
  return tensor;
}

DataSet itc::generateData(ModuleOp module, const Executable &model,
                          std::span<const std::string> state) {
  constexpr int64_t count = 32;
  func::FuncOp function = hir::getMainFunction(module);
  auto wiring = std::make_shared<const Wiring>(wiringOf(module, state));
  int64_t steps = wiring->hasState() ? count : 1;
  const std::vector<TensorSpec> &inputs = wiring->givenInputs();
  auto limits = llvm::map_to_vector(inputs, [&](const TensorSpec &input) {
    return indexLimit(
        function, function.getArgument(positionOf(hir::getInputs(function), input.name, "inputs")));
  });

  auto isBatch = [&](const Dim &dim) {
    return llvm::any_of(inputs, [&](const TensorSpec &input) {
      return !input.shape.empty() && input.shape.front() == dim;
    });
  };
  std::string reason;
  for (auto [batch, length] : {std::pair(1, 32), {1, 224}, {1, 1}, {32, 32}, {1, 1024}}) {
    std::vector<Extents> shapes;
    for (const TensorSpec &input : inputs) {
      Extents &shape = shapes.emplace_back();
      for (const Dim &dim : input.shape)
        shape.push_back(dim.estimate(isBatch(dim) ? batch : length));
    }
    auto generate = [=](int64_t seed) {
      Random random(seed);
      Stream stream{std::vector<Sample>(steps), wiring};
      for (Sample &sample : stream.steps)
        for (auto [input, shape, limit] : llvm::zip(inputs, shapes, limits))
          sample.push_back(generateInput(input, shape, limit, random));
      return stream;
    };
    try {
      Context context(model);
      generate(0).play(std::ref(context));
      DataSet data;
      for (int64_t seed = 0; seed < count; ++seed)
        data.entries.push_back({"a generated input", [=] { return generate(seed); }, steps});
      return data;
    } catch (const Error &error) {
      reason = reason.empty() ? error.what() : reason;
    }
  }
  fail("the model does not run on generated inputs (", reason,
       "); give it samples with --calibration, or fix its inputs with --shape and --fix");
}
