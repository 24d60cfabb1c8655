//===- ConformanceTest.cpp - ONNX's node tests, on the interpreter --------===//
//
// A case may be refused, and is then skipped with the importer's reason. It may
// never give a wrong result. `ITC_ONNX_CASES` names another folder of cases.
//
//===----------------------------------------------------------------------===//

#include "itc/Dialect/HIR/Transforms/Interpreter.h"
#include "itc/Dialect/HIR/Transforms/Passes.h"
#include "itc/Frontend/ONNX.h"
#include "itc/Support/Error.h"

#include "onnx/onnx-ml.pb.h"

#include <gmock/gmock.h>

namespace itc {
namespace {

std::vector<Path> listCases() {
  const char *folder = std::getenv("ITC_ONNX_CASES");
  std::vector<Path> cases;
  for (const auto &entry : std::filesystem::directory_iterator(folder ? folder : ONNX_NODE_TESTS))
    cases.push_back(entry.path());
  llvm::sort(cases);
  return cases;
}

template <typename Message>
Message readMessage(const Path &file) {
  sys::Mapping mapping = sys::mapFile(file);
  Message message;
  EXPECT_TRUE(message.ParseFromArray(mapping.data.get(), static_cast<int>(mapping.size)));
  return message;
}

void expectClose(const Tensor &found, const Tensor &expected) {
  ASSERT_EQ(found.type(), expected.type());
  ASSERT_EQ(found.shape(), expected.shape());
  double tolerance = !isFloat(found.type()) ? 0 : found.type() == ElementType::F16 ? 4e-3 : 1e-4;
  for (int64_t index = 0; index < found.size(); ++index) {
    auto value = found.at<double>(index), reference = expected.at<double>(index);
    if (value != reference && !(std::isnan(value) && std::isnan(reference)))
      ASSERT_NEAR(value, reference, tolerance * (1 + std::abs(reference))) << "element " << index;
  }
}

/// Turns each extent over 1 into a free dimension, which equal extents share.
void freeTheDimensions(onnx::ModelProto &model) {
  for (onnx::ValueInfoProto &input : *model.mutable_graph()->mutable_input())
    for (auto &dim : *input.mutable_type()->mutable_tensor_type()->mutable_shape()->mutable_dim())
      if (dim.dim_value() > 1)
        dim.set_dim_param(cat("d", dim.dim_value()));
}

class Conformance : public testing::TestWithParam<Path> {
protected:
  static Path dataFile(const char *role, size_t index) {
    return GetParam() / "test_data_set_0" / cat(role, "_", index, ".pb");
  }

  /// Returns the reason if the model is refused.
  std::optional<std::string> tryImport() {
    sys::Mapping bytes = sys::allocate(model.ByteSizeLong());
    model.SerializeToArray(bytes.data.get(), static_cast<int>(bytes.size));
    try {
      module = frontend::onnx::translate(context, bytes, GetParam());
      return std::nullopt;
    } catch (const Error &error) {
      return error.what();
    }
  }

  /// The cases feed axes and shapes as inputs, where real models have constants.
  /// So the last inputs become initializers, until the model can be imported.
  std::optional<std::string> tryImportWithConstants() {
    std::optional<std::string> refusal = tryImport();
    for (int input = model.graph().input_size(); input-- > 0;) {
      if (!refusal || !llvm::StringRef(*refusal).contains("compile time"))
        break;
      onnx::TensorProto &frozen = *model.mutable_graph()->add_initializer();
      frozen = readMessage<onnx::TensorProto>(dataFile("input", input));
      frozen.set_name(model.graph().input(input).name());
      refusal = tryImport();
    }
    return refusal;
  }

  void expectReferenceOutputs() {
    mlir::PassManager manager(&context);
    hir::buildSimplifyPipeline(manager);
    ASSERT_TRUE(succeeded(manager.run(*module)));

    mlir::func::FuncOp function = hir::getMainFunction(*module);
    std::vector<Tensor> inputs;
    for (size_t index = 0; index < function.getNumArguments(); ++index)
      inputs.push_back(frontend::onnx::readTensorFile(dataFile("input", index)));
    for (auto [index, output] : llvm::enumerate(hir::interpret(function, inputs)))
      expectClose(output, frontend::onnx::readTensorFile(dataFile("output", index)));
  }

  onnx::ModelProto model = readMessage<onnx::ModelProto>(GetParam() / "model.onnx");
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  mlir::OwningOpRef<mlir::ModuleOp> module;
};

TEST_P(Conformance, AsGiven) {
  if (std::optional<std::string> refusal = tryImportWithConstants()) {
    // Any other message means that a rule took a valid model for a broken one.
    ASSERT_THAT(*refusal, testing::ContainsRegex("supported|an opset from|a tensor of known rank"));
    GTEST_SKIP() << *refusal;
  }
  expectReferenceOutputs();
}

TEST_P(Conformance, WithFreeDimensions) {
  std::optional<std::string> refusal = tryImportWithConstants();
  if (!refusal) {
    freeTheDimensions(model);
    refusal = tryImport();
  }
  if (refusal)
    GTEST_SKIP() << *refusal;
  expectReferenceOutputs();
}

INSTANTIATE_TEST_SUITE_P(ONNX, Conformance, testing::ValuesIn(listCases()),
                         [](const auto &info) { return info.param.filename().string(); });

} // namespace
} // namespace itc
