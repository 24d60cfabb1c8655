//===- Samples.cpp - The inputs that a model is measured on ---------------===//

#include "Samples.h"

#include "itc/Dialect/MIR/IR/Strided.h"
#include "itc/Frontend/ONNX.h"
#include "itc/Numerics/Basics.h"
#include "itc/Support/Error.h"

using namespace mlir;
using namespace itc;

static Samples split(const DataSet &data, bool areGenerated) {
  if (data.size() == 1)
    return {data, data, areGenerated};
  Samples samples{.areGenerated = areGenerated};
  Random random(0);
  int64_t toHold = std::max<int64_t>(data.size() / 4, 1);
  for (int64_t index = 0; index < data.size(); ++index) {
    bool held = random.below(data.size() - index) < toHold - samples.heldOut.size();
    (held ? samples.heldOut : samples.fitting).entries.push_back(data.entries[index]);
  }
  return samples;
}

Samples Samples::open(ModuleOp module, const std::string &path) {
  return split(DataSet::open(path, hir::getInputs(hir::getMainFunction(module)),
                             frontend::onnx::readTensorFile),
               /*areGenerated=*/false);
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
  for (int64_t index = 0; index < tensor.size(); ++index) {
    if (isFloat(input.type))
      tensor.set(index, random.normal());
    else if (limit)
      tensor.set(index, random.below(std::max<int64_t>(*limit, 1)));
    else
      tensor.set(index,
                 input.type == ElementType::U8 && input.shape.size() > 2 ? random.below(256) : 1);
  }
  return tensor;
}

Samples Samples::generate(ModuleOp module, const Executable &model) {
  constexpr int64_t count = 32;
  func::FuncOp function = hir::getMainFunction(module);
  std::vector<TensorSpec> inputs = hir::getInputs(function);
  auto limits = llvm::map_to_vector(function.getArguments(), [&](BlockArgument argument) {
    return indexLimit(function, argument);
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
    DataSet data;
    for (int64_t seed = 0; seed < count; ++seed)
      data.entries.push_back({"a generated input", [=] {
                                Random random(seed);
                                Sample sample;
                                for (auto [input, shape, limit] : llvm::zip(inputs, shapes, limits))
                                  sample.push_back(generateInput(input, shape, limit, random));
                                return sample;
                              }});
    try {
      Context(model).run(data.entries.front().load());
      return split(data, /*areGenerated=*/true);
    } catch (const Error &error) {
      reason = reason.empty() ? error.what() : reason;
    }
  }
  fail("the model does not run on generated inputs (", reason,
       "); give it samples with --calibration");
}
