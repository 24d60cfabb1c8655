//===- InterpreterTest.cpp - The edges of the primitives' meaning ---------===//

#include "itc/Dialect/HIR/Transforms/Interpreter.h"

#include "itc/Support/Error.h"

#include "mlir/Parser/Parser.h"

#include <gmock/gmock.h>

namespace itc::hir {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;
using testing::ThrowsMessage;

constexpr int64_t lowest = std::numeric_limits<int64_t>::min();

Tensor floats(const std::vector<float> &values) { return Tensor::floats(values); }

Tensor integers(const Extents &values, ElementType type = ElementType::I64) {
  return Tensor::fromValues(type, {std::ssize(values)}, values);
}

class Interpreter : public testing::Test {
protected:
  Interpreter() { context.loadDialect<mlir::func::FuncDialect, HIRDialect>(); }

  /// Runs a function whose one result has the type `!t`, which is `type`.
  Tensor run(const std::string &type, const std::string &arguments, const std::string &body,
             const std::vector<Tensor> &inputs) {
    std::string text = cat("!t = !hir.tensor<", type, ">\nfunc.func @main(", arguments, ") -> !t {",
                           body, "\nreturn %result : !t }");
    auto module = mlir::parseSourceString<mlir::ModuleOp>(text, &context);
    if (!module)
      fail("cannot parse ", text);
    return interpret(getMainFunction(*module), inputs).front();
  }

  std::string vectorOf(const Tensor &tensor) {
    std::string text = "[n], ";
    llvm::raw_string_ostream(text) << toMLIRType(&context, tensor.type());
    return text;
  }

  Tensor unary(const char *kind, const Tensor &x) {
    return run(vectorOf(x), "%x: !t", cat("%result = hir.unary ", kind, " %x : !t"), {x});
  }

  Tensor binary(const char *kind, const Tensor &x, const Tensor &y) {
    return run(vectorOf(x), "%x: !t, %y: !t",
               cat("%result = hir.binary ", kind, " %x, %y : (!t, !t) -> !t"), {x, y});
  }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
};

TEST_F(Interpreter, IntegerDivisionNeverTraps) {
  Tensor x = integers({-7, 7, 5, lowest}), y = integers({2, -2, 0, -1});
  EXPECT_THAT(binary("div", x, y).toVector<int64_t>(), ElementsAre(-3, -3, 0, lowest));
  EXPECT_THAT(binary("rem", x, y).toVector<int64_t>(), ElementsAre(-1, 1, 0, 0));
}

TEST_F(Interpreter, IntegersWrapAround) {
  Tensor x = integers({127, -128}, ElementType::I8);
  EXPECT_THAT(binary("add", x, x).toVector<int64_t>(), ElementsAre(-2, 0));
  EXPECT_THAT(unary("abs", x).toVector<int64_t>(), ElementsAre(127, -128));
}

TEST_F(Interpreter, ExtremesPropagateNaN) {
  for (const char *kind : {"min", "max"})
    EXPECT_THAT(binary(kind, floats({NAN, 1}), floats({1, NAN})).toVector<float>(),
                ElementsAre(IsNan(), IsNan()));
}

TEST_F(Interpreter, RoundsHalvesToEven) {
  EXPECT_THAT(unary("round", floats({0.5, 1.5, 2.5, -1.5})).toVector<float>(),
              ElementsAre(0, 2, 2, -2));
}

TEST_F(Interpreter, AnEmptyReductionGivesTheIdentity) {
  Tensor result = run("[1], i8", "%x: !hir.tensor<[n], i8>",
                      "%result = hir.reduce max %x axes [0] : (!hir.tensor<[n], i8>) -> !t",
                      {integers({}, ElementType::I8)});
  EXPECT_THAT(result.toVector<int64_t>(), ElementsAre(-128));
}

TEST_F(Interpreter, ChecksIndices) {
  auto gather = [&](const Extents &indices) {
    return run("[n], i64", "%x: !t, %i: !t", "%result = hir.gather %x[%i] : (!t, !t) -> !t",
               {integers({10, 20}), integers(indices)});
  };
  EXPECT_THAT(gather({-1, -2}).toVector<int64_t>(), ElementsAre(20, 10));
  EXPECT_THAT([&] { gather({0, 2}); }, ThrowsMessage<Error>(HasSubstr("index 2")));
  EXPECT_THAT([&] { gather({-3, 0}); }, ThrowsMessage<Error>(HasSubstr("index -3")));
}

TEST_F(Interpreter, ChecksRequirementsBeforeItComputes) {
  auto third = [&](const Extents &values) {
    return run("[1], i64", "%x: !hir.tensor<[n], i64>", R"(
        %result = hir.slice %x starts [2] steps [1] : (!hir.tensor<[n], i64>) -> !t
        hir.require [3, n], "n is {1}, not {0}")",
               {integers(values)});
  };
  EXPECT_THAT(third({4, 5, 6}).toVector<int64_t>(), ElementsAre(6));
  EXPECT_THAT([&] { third({4}); }, ThrowsMessage<Error>("n is 1, not 3"));
}

TEST_F(Interpreter, RefusesADimensionThatNoInputBinds) {
  EXPECT_THAT([&] { run("[m], i64", "", "%result = hir.iota axis 0 : !t", {}); },
              ThrowsMessage<Error>("no input has the dimension m"));
}

TEST_F(Interpreter, ConvolvesWithStrideDilationAndPadding) {
  Tensor result = run("[1, 1, 3], f32", "%x: !hir.tensor<[1, 1, n], f32>", R"(
      %w = hir.constant dense<[[[1.0, 10.0]]]> : tensor<1x1x2xf32>
      %result = hir.conv %x, %w strides [2] dilations [3] low [1] groups 1
          : (!hir.tensor<[1, 1, n], f32>, !hir.tensor<[1, 1, 2], f32>) -> !t)",
                      {floats({1, 2, 3, 4, 5}).reshaped({1, 1, 5})});
  EXPECT_THAT(result.toVector<float>(), ElementsAre(30, 52, 4));
}

} // namespace
} // namespace itc::hir
