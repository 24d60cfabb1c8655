//===- KernelTest.h - Generated code against the interpreter --------------===//

#pragma once

#include "itc/Codegen/Backend.h"
#include "itc/Conversion/Passes.h"
#include "itc/Dialect/HIR/IR/Emitter.h"
#include "itc/Dialect/HIR/Transforms/Interpreter.h"
#include "itc/Numerics/Basics.h"
#include "mlir/IR/Verifier.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

namespace itc::test {

/// Each row of the target table, for real where this processor has it, and emulated.
inline std::vector<std::string> targetsToRun() {
  std::vector<std::string> names;
  for (const codegen::Target &target : codegen::selectTargets({"x86-64", "arm64"})) {
    names.push_back("emulated-" + target.name);
    if (target.runsHere())
      names.push_back(target.name);
  }
  return names;
}

/// Builds one function, op by op, and runs it on the target that is the test's parameter.
class KernelTest : public testing::TestWithParam<std::string> {
protected:
  using Value = mlir::Value;

  KernelTest() {
    context.loadAllAvailableDialects();
    module = mlir::ModuleOp::create(location);
    builder.setInsertionPointToEnd(module->getBody());
    function =
        mlir::func::FuncOp::create(builder, location, "main", builder.getFunctionType({}, {}));
    builder.setInsertionPointToEnd(function.addEntryBlock());
  }

  int64_t between(int64_t low, int64_t high) { return low + random.below(high - low + 1); }
  hir::TensorType type(const Shape &shape, ElementType element = ElementType::F32) {
    return hir::TensorType::get(&context, shape, element);
  }

  Tensor normal(const Extents &shape) {
    Tensor tensor(ElementType::F32, shape);
    std::ranges::generate(tensor.values<float>(), [&] { return random.normal(); });
    return tensor;
  }
  Tensor integers(ElementType element, const Extents &shape, int64_t low, int64_t high) {
    Tensor tensor(element, shape);
    for (int64_t index = 0; index < tensor.size(); ++index)
      tensor.set(index, between(low, high));
    return tensor;
  }

  /// A new input. The axes in `free` are symbolic, and are named after their size.
  Value input(const Tensor &value, llvm::ArrayRef<int64_t> free = {}) {
    Shape shape = toShape(value.shape());
    for (int64_t axis : free)
      shape[axis] = Dim::symbol("n" + std::to_string(value.shape()[axis]));
    inputs.push_back(value);
    return function.front().addArgument(type(shape, value.type()), location);
  }
  Value input(const Extents &shape, llvm::ArrayRef<int64_t> free = {}) {
    return input(normal(shape), free);
  }
  Value weight(const Extents &shape) { return emit.constant(normal(shape)); }
  void output(Value value) { outputs.push_back(value); }

  void finish() {
    mlir::func::ReturnOp::create(builder, location, outputs);
    function.setType(builder.getFunctionType(function.front().getArgumentTypes(),
                                             mlir::ValueRange(outputs).getTypes()));
  }

  std::span<std::byte> beforeGuardPage(size_t size) {
    auto page = static_cast<size_t>(::getpagesize());
    std::byte *end =
        guarded.emplace_back(sys::allocate(size + 2 * page)).data.get() + llvm::alignTo(size, page);
    EXPECT_EQ(::mprotect(end, page, PROT_NONE), 0);
    return {end - size, size};
  }

  /// Runs the finished function, on one thread and on three, which must agree to the bit.
  std::vector<Tensor> run() {
    convertToMIR(*module);
    EXPECT_TRUE(mlir::succeeded(mlir::verify(*module)));
    ThreadPool pool(1);
    codegen::CompiledModel model =
        codegen::Backend(codegen::selectTargets({GetParam()}), pool).compile(*module);
    std::vector<Tensor> alone = Context(*model.load(1)).run(inputs);
    // The second call's arrays end at a page that cannot be touched.
    std::vector<Tensor> guardedInputs;
    for (const Tensor &input : inputs) {
      std::byte *place = beforeGuardPage(input.bytes().size()).data();
      std::ranges::copy(input.bytes(), place);
      guardedInputs.emplace_back(input.type(), input.shape(), place);
    }
    auto buffers = llvm::map_to_vector(alone, [&](const Tensor &output) {
      return beforeGuardPage(llvm::alignTo(output.bytes().size(), 64) + 64);
    });
    std::vector<Tensor> together = Context(*model.load(3)).runInto(guardedInputs, buffers);
    for (auto [first, second] : llvm::zip_equal(alone, together))
      EXPECT_TRUE(std::ranges::equal(first.bytes(), second.bytes()));
    // Where the compiler allows it, each sample also runs by itself.
    std::optional<int64_t> &partElements = model.program.entryPoints.front().partElements;
    ranInParts = partElements.has_value();
    if (ranInParts) {
      partElements = 1;
      std::vector<Tensor> apart = Context(*model.load(1)).run(guardedInputs);
      for (auto [first, second] : llvm::zip_equal(alone, apart))
        EXPECT_TRUE(std::ranges::equal(first.bytes(), second.bytes()));
    }
    return alone;
  }

  /// Every element is within `tolerance`, times one more than its size, of the expected one.
  static void expectClose(llvm::ArrayRef<Tensor> found, llvm::ArrayRef<Tensor> expected,
                          double tolerance) {
    for (const auto &[number, got, want] : llvm::enumerate(found, expected)) {
      ASSERT_EQ(got.shape(), want.shape()) << "output " << number;
      for (int64_t index = 0; index < want.size(); ++index) {
        auto value = got.at<double>(index), exact = want.at<double>(index);
        if (value == exact || (std::isnan(value) && std::isnan(exact)))
          continue;
        ASSERT_LE(std::abs(value - exact) / (1 + std::abs(exact)), tolerance)
            << "output " << number << ", element " << index << ": " << value << " for " << exact;
      }
    }
  }

  void expectAgreement(double tolerance = 5e-5) {
    finish();
    std::vector<Tensor> expected = hir::interpret(function, inputs);
    expectClose(run(), expected, tolerance);
  }

  static mlir::DialectRegistry dialects() {
    mlir::DialectRegistry registry;
    codegen::registerDialects(registry);
    return registry;
  }

  mlir::MLIRContext context{dialects(), mlir::MLIRContext::Threading::DISABLED};
  mlir::Location location = mlir::UnknownLoc::get(&context);
  mlir::OpBuilder builder{&context};
  hir::Emitter emit{builder, location, /*verifies=*/true};
  mlir::OwningOpRef<mlir::ModuleOp> module;
  mlir::func::FuncOp function;
  std::vector<Tensor> inputs;
  llvm::SmallVector<Value> outputs;
  std::vector<sys::Mapping> guarded;
  Random random{1};
  bool ranInParts = false;
};

} // namespace itc::test
