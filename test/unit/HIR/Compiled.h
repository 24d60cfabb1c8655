//===- Compiled.h - Generated code against the interpreter ----------------===//

#pragma once

#include "itc/Codegen/Backend.h"
#include "itc/Conversion/Passes.h"
#include "itc/Dialect/HIR/Transforms/Interpreter.h"
#include "itc/Dialect/HIR/Transforms/Passes.h"
#include "itc/Frontend/Operations.h"
#include "itc/Support/Error.h"

#include <gmock/gmock.h>
#include <random>

namespace itc::frontend {

/// A test builds one model with `graph`, and then runs it.
class Compiled : public testing::Test {
protected:
  Compiled() {
    mlir::DialectRegistry registry;
    codegen::registerDialects(registry);
    context.appendDialectRegistry(registry);
    context.loadAllAvailableDialects();
  }

  Expr input(const Shape &shape, ElementType type = ElementType::F32) {
    return graph.addInput({cat("input", inputCount++), type, shape});
  }

  Tensor noise(const Extents &shape) {
    Tensor tensor(ElementType::F32, shape);
    std::ranges::generate(tensor.values<float>(),
                          [&] { return std::uniform_real_distribution<float>(-1, 1)(random); });
    return tensor;
  }

  static Tensor integers(const Extents &values) {
    return Tensor::fromValues(ElementType::I64, {std::ssize(values)}, values);
  }
  static Tensor floats(const std::vector<float> &values) { return Tensor::floats(values); }

  void compile(const std::vector<Expr> &outputs) {
    for (auto [index, output] : llvm::enumerate(outputs))
      graph.addOutput(cat("output", index), output, output.type());
    model = graph.finish();
    runPasses(*model, hir::buildSimplifyPipeline);
    lowered = model->clone();
    // Conversion releases the blobs that it replaces.
    std::vector<Tensor> constants;
    model->walk([&](hir::ConstantOp op) {
      if (hir::isConstant(op))
        constants.push_back(*hir::getConstant(op));
    });
    convertToMIR(*lowered);
    for (const Tensor &constant : constants)
      hir::toAttribute(&context, constant);
    executable = codegen::Backend(codegen::selectTargets({"host"}), pool).compile(*lowered).load(2);
  }

  /// The results of the generated code, which must be those of the interpreter.
  std::vector<std::vector<double>> run(const std::vector<Tensor> &inputs) {
    std::vector<Tensor> expected = hir::interpret(hir::getMainFunction(*model), inputs);
    std::vector<Tensor> found = Context(*executable).run(inputs);
    std::vector<std::vector<double>> values;
    for (auto [reference, result] : llvm::zip_equal(expected, found)) {
      EXPECT_EQ(result.shape(), reference.shape());
      EXPECT_THAT(
          values.emplace_back(result.toVector<double>()),
          testing::Pointwise(testing::NanSensitiveDoubleNear(1e-4), reference.toVector<double>()));
    }
    return values;
  }

  /// Both the generated code and the interpreter fail with `text` in their message.
  void expectFailure(const std::vector<Tensor> &inputs, const std::string &text) {
    auto fails = testing::ThrowsMessage<Error>(testing::HasSubstr(text));
    EXPECT_THAT([&] { Context(*executable).run(inputs); }, fails);
    EXPECT_THAT([&] { hir::interpret(hir::getMainFunction(*model), inputs); }, fails);
  }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  GraphBuilder graph{context};
  mlir::OwningOpRef<mlir::ModuleOp> model, lowered;
  const Dim n = Dim::symbol("n"), m = Dim::symbol("m");

private:
  int64_t inputCount = 0;
  std::mt19937 random;
  ThreadPool pool{1};
  std::unique_ptr<Executable> executable;
};

} // namespace itc::frontend
