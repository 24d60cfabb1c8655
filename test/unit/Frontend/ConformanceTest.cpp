//===- ConformanceTest.cpp - ONNX's node tests ----------------------------===//
//
// A case may be refused, and is then skipped with the importer's reason. It may
// never give a wrong result, and no fewer than `leastAccepted` cases must run.
//
// `--gtest_filter='*AsGiven/test_conv*'` picks cases.
//
//===----------------------------------------------------------------------===//

#include "itc/Codegen/Backend.h"
#include "itc/Conversion/Passes.h"
#include "itc/Dialect/HIR/Transforms/Interpreter.h"
#include "itc/Dialect/HIR/Transforms/Passes.h"
#include "itc/Frontend/ONNX.h"
#include "itc/Support/Error.h"

#include "onnx/onnx-ml.pb.h"

#include <gmock/gmock.h>

namespace itc {
namespace {

constexpr int64_t leastAccepted = 1914;

std::vector<Path> listCases(const Path &folder) {
  std::vector<Path> cases;
  for (const auto &entry : std::filesystem::directory_iterator(folder))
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

/// A model with one set of inputs, and the outputs that they should give.
class Case {
public:
  explicit Case(const Path &folder)
      : folder(folder), model(readMessage<onnx::ModelProto>(folder / "model.onnx")) {}

  /// Returns the reason if the model is refused. The cases feed axes and shapes as
  /// inputs, where real models have constants. So the last inputs become initializers,
  /// until the model can be imported.
  std::optional<std::string> import() {
    std::optional<std::string> refusal = translate();
    for (int input = model.graph().input_size(); input-- > 0;) {
      if (!refusal || !llvm::StringRef(*refusal).contains("compile time"))
        break;
      onnx::TensorProto &frozen = *model.mutable_graph()->add_initializer();
      frozen = readMessage<onnx::TensorProto>(dataFile("input", input));
      frozen.set_name(model.graph().input(input).name());
      refusal = translate();
    }
    return refusal;
  }

  /// The same, with each extent over 1 as a free dimension, which equal extents share.
  std::optional<std::string> importWithFreeDimensions() {
    if (std::optional<std::string> refusal = import())
      return refusal;
    for (onnx::ValueInfoProto &input : *model.mutable_graph()->mutable_input())
      for (auto &dim : *input.mutable_type()->mutable_tensor_type()->mutable_shape()->mutable_dim())
        if (dim.dim_value() > 1)
          dim.set_dim_param(cat("d", dim.dim_value()));
    return translate();
  }

  /// Runs the model on the interpreter, and then as generated code.
  void check() {
    runPasses(*module, hir::buildSimplifyPipeline);
    mlir::func::FuncOp function = hir::getMainFunction(*module);
    std::vector<Tensor> inputs;
    inputs.reserve(function.getNumArguments());
    for (size_t index = 0; index < function.getNumArguments(); ++index)
      inputs.push_back(frontend::onnx::readTensorFile(dataFile("input", index)));
    expectOutputs("interpreted", hir::interpret(function, inputs));

    convertToMIR(*module);
    ASSERT_TRUE(succeeded(module->verify()));
    static ThreadPool pool(1);
    static codegen::Backend backend(codegen::selectTargets({"host"}), pool);
    std::unique_ptr<Executable> executable = backend.compile(*module).load(/*threads=*/1);
    expectOutputs("compiled", Context(*executable).run(inputs));
  }

private:
  static mlir::MLIRContext &context() {
    static mlir::MLIRContext *shared = [] {
      mlir::DialectRegistry registry;
      codegen::registerDialects(registry);
      static mlir::MLIRContext created(registry, mlir::MLIRContext::Threading::DISABLED);
      created.loadAllAvailableDialects();
      return &created;
    }();
    return *shared;
  }

  Path dataFile(const char *role, size_t index) const {
    return folder / cat(role, "_", index, ".pb");
  }

  std::optional<std::string> translate() {
    sys::Mapping bytes = sys::allocate(model.ByteSizeLong());
    model.SerializeToArray(bytes.data.get(), static_cast<int>(bytes.size));
    try {
      module = frontend::onnx::translate(context(), bytes, folder);
      return std::nullopt;
    } catch (const Error &error) {
      return error.what();
    }
  }

  /// References in 16 bits were rounded at every step, and ours only at the end.
  double toleranceOf(int output) const {
    switch (model.graph().output(output).type().tensor_type().elem_type()) {
    case onnx::TensorProto::BFLOAT16:
    case onnx::TensorProto::FLOAT16:
      return 4e-3;
    case onnx::TensorProto::FLOAT:
    case onnx::TensorProto::DOUBLE:
      return 1e-4;
    default:
      return 0;
    }
  }

  void expectOutputs(const char *how, const std::vector<Tensor> &outputs) const {
    ASSERT_EQ(std::ssize(outputs), model.graph().output_size());
    for (int output = 0; output < std::ssize(outputs); ++output) {
      SCOPED_TRACE(cat(how, ", output ", output));
      const Tensor &found = outputs[output];
      Tensor expected = frontend::onnx::readTensorFile(dataFile("output", output));
      ASSERT_EQ(found.type(), expected.type());
      ASSERT_EQ(found.shape(), expected.shape());
      double tolerance = toleranceOf(output);
      for (int64_t index = 0; index < found.size(); ++index) {
        auto value = found.at<double>(index), reference = expected.at<double>(index);
        if (value == reference || (std::isnan(value) && std::isnan(reference)))
          continue;
        ASSERT_TRUE(std::isfinite(reference)) << value << " at element " << index;
        ASSERT_NEAR(value, reference, tolerance * (1 + std::abs(reference))) << "element " << index;
      }
    }
  }

  Path folder;
  onnx::ModelProto model;
  mlir::OwningOpRef<mlir::ModuleOp> module;
};

TEST(ConformanceFloor, EnoughCasesRun) {
  int64_t accepted = llvm::count_if(listCases(ONNX_NODE_TESTS),
                                    [](const Path &folder) { return !Case(folder).import(); });
  EXPECT_GE(accepted, leastAccepted);
}

using Conformance = testing::TestWithParam<Path>;

TEST_P(Conformance, AsGiven) {
  Case given(GetParam());
  if (std::optional<std::string> refusal = given.import()) {
    // Any other message means that a rule took a valid model for a broken one.
    ASSERT_THAT(*refusal, testing::ContainsRegex("supported|an opset from|a tensor of known rank"));
    GTEST_SKIP() << *refusal;
  }
  given.check();
}

TEST_P(Conformance, WithFreeDimensions) {
  Case freed(GetParam());
  if (std::optional<std::string> refusal = freed.importWithFreeDimensions())
    GTEST_SKIP() << *refusal;
  // Here an extent that follows from a free one is 1, and only the constant 1 is broadcast.
  if (testing::Value(GetParam().filename().string(),
                     testing::ContainsRegex("^test_linear_attention_(gated_per_head_decay|"
                                            "compact_value_heads_factor_[238]|"
                                            "state_trajectory_gated_(delta_)?length_3)")))
    EXPECT_THAT([&] { freed.check(); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("must equal")));
  else
    freed.check();
}

INSTANTIATE_TEST_SUITE_P(ONNX, Conformance, testing::ValuesIn(listCases(ONNX_NODE_TESTS)),
                         [](const auto &info) { return info.param.filename().string(); });

} // namespace
} // namespace itc
