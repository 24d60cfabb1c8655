//===- FloatKernelsTest.cpp - Seeded shapes that fill no tile -------------===//

#include "KernelTest.h"

#include <gmock/gmock.h>

using namespace itc;
using hir::BinaryKind;
using hir::ReduceKind;
using hir::shapeOf;
using hir::UnaryKind;

namespace {

class FloatKernels : public test::KernelTest {
protected:
  struct Window {
    Extents sizes, strides, dilations;
    Shape low, result;
  };

  /// A random window over `image`, with padding on both sides.
  Window windowOver(Value image, int64_t channels) {
    Window window{.result = {shapeOf(image)[0], channels}};
    for (const Dim &extent : llvm::drop_begin(shapeOf(image), 2)) {
      int64_t size = between(1, 3), stride = between(1, 2), dilation = between(1, 2),
              low = between(0, size - 1);
      window.sizes.push_back(size);
      window.strides.push_back(stride);
      window.dilations.push_back(dilation);
      window.low.emplace_back(low);
      window.result.push_back(
          floorDiv(extent + low + between(0, size - 1) - (size - 1) * dilation - 1, stride) + 1);
    }
    return window;
  }

  Value conv(Value image, int64_t channels, int64_t groups) {
    Window window = windowOver(image, channels);
    Extents filter{channels, shapeOf(image)[1].estimate() / groups};
    llvm::append_range(filter, window.sizes);
    return emit.create<hir::ConvOp>(type(window.result), image, weight(filter), weight({channels}),
                                    window.strides, window.dilations, window.low, groups,
                                    mlir::StringAttr());
  }

  Value relu(Value value) { return emit.binary(BinaryKind::Max, value, emit.scalar(0, value)); }
};

TEST_P(FloatKernels, ProductsWithWeights) {
  for (int64_t rows : {0, 1, 5, 6, 7, 300}) {
    int64_t depth = between(1, 40), columns = between(1, 150);
    Value product = emit.matmul(input({rows, depth}, {0}), weight({depth, columns}));
    output(relu(emit.add(product, input({rows, columns}, {0}))));
  }
  output(emit.matmul(emit.transpose(input({9, 4, 3}), {2, 1, 0}), weight({9, 1})));
  expectAgreement();
}

TEST_P(FloatKernels, ProductsOfTwoInputs) {
  output(emit.matmul(input({3, 7, 19}, {1, 2}), input({3, 19, 70}, {1, 2})));
  output(relu(emit.matmul(input({2, 13, 21}), emit.swapAxes(input({1, 35, 21}), 1, 2))));
  output(emit.matmul(input({2, 5, 4}), emit.transpose(input({4, 6, 2}), {2, 0, 1})));
  output(emit.matmul(input({4, 0}, {1}), input({0, 3}, {0})));
  expectAgreement();
}

TEST_P(FloatKernels, Convolutions) {
  output(conv(input({2, 3, 11, 21}), 20, 1));
  output(conv(relu(conv(input({1, 5, 19, 18}, {2, 3}), 7, 1)), 67, 1));
  output(conv(input({2, 6, 9, 9}), 10, 2));
  output(conv(input({1, 4, 8, 7}), 8, 4));
  output(conv(input({3, 2, 40}, {0, 2}), 3, 1));
  output(conv(input({1, 2, 6, 7, 8}), 5, 1));
  expectAgreement();
}

TEST_P(FloatKernels, DepthwiseConvolutionsAndPools) {
  for (int64_t channels : {2, 19, 32}) {
    Value image =
        input({2, channels, 7, between(5, 30)}, channels == 19 ? Extents{2, 3} : Extents());
    output(relu(conv(image, channels, channels)));
    Window window = windowOver(image, channels);
    output(emit.create<hir::PoolOp>(type(window.result),
                                    channels == 2 ? ReduceKind::Sum : ReduceKind::Max, image,
                                    window.sizes, window.strides, window.dilations, window.low));
  }
  expectAgreement();
}

TEST_P(FloatKernels, ResidualReadsATensorThatLiesInsideItsPadding) {
  Value first = relu(conv(input({1, 4, 9, 9}), 5, 1));
  Value second =
      emit.create<hir::ConvOp>(hir::typeOf(first), first, weight({5, 5, 3, 3}), Value(),
                               Extents{1, 1}, Extents{1, 1}, Shape{1, 1}, 1, mlir::StringAttr());
  output(emit.concat({emit.add(first, second), first}, 1));
  expectAgreement();
}

TEST_P(FloatKernels, Attention) {
  auto attend = [&](int64_t queries, int64_t keys, int64_t depth, int64_t features, Value mask) {
    Value query = emit.swapAxes(input({2, queries, 3, depth}, {1}), 1, 2);
    Value key = input({2, 3, keys, depth}, {2});
    Value value = input({2, 3, keys, features}, {2});
    output(emit.create<hir::AttentionOp>(
        hir::typeOf(query).withShape(hir::withExtent(shapeOf(query), 3, features)), query, key,
        value, mask, builder.getF32FloatAttr(0.3F)));
  };
  attend(1, 1, 4, 4, nullptr);
  attend(7, 70, 20, 9, input({2, 1, 1, 70}, {3}));
  // A row of the lowest float attends evenly, and one of minus infinity to nothing that is finite.
  Tensor mask = normal({1, 1, 150, 17});
  std::ranges::fill(mask.values<float>().first(17), std::numeric_limits<float>::lowest());
  std::ranges::fill(mask.values<float>().subspan(17, 25), -INFINITY);
  attend(150, 17, 8, 33, input(mask, {2, 3}));
  expectAgreement();
}

TEST_P(FloatKernels, AttentionInWords) {
  auto attend = [&](int64_t queries, const Tensor &keys, const Tensor &values, Value mask) {
    Value query = input({1, 2, queries, keys.shape()[3]}, {2});
    output(emit.create<hir::AttentionOp>(
        hir::typeOf(query).withShape(hir::withExtent(shapeOf(query), 3, values.shape()[3])), query,
        input(keys, {2}), input(values, {2}), mask, builder.getF32FloatAttr(0.3F)));
  };
  attend(163, normal({1, 2, 1, 4}), normal({1, 2, 1, 4}), nullptr);
  attend(200, normal({1, 2, 301, 33}), normal({1, 2, 301, 70}), nullptr);
  // What the mask hides sets no scale, however large it is, and a row of zeros has none.
  Tensor keys = normal({1, 2, 70, 20}), values = normal({1, 2, 70, 9}),
         mask = normal({1, 1, 1, 70});
  std::ranges::fill(keys.values<float>().first(20), 1e6F);
  std::ranges::fill(values.values<float>().first(9), 1e6F);
  mask.set(0, -INFINITY);
  std::ranges::fill(keys.values<float>().last(20), 0);
  std::ranges::fill(values.values<float>().last(9), 0);
  attend(167, keys, values, input(mask, {3}));

  finish();
  std::vector<Tensor> expected = hir::interpret(function, inputs);
  convertToMIR(*module);
  module->walk([](mir::AttentionOp op) { op.setWords(true); });
  expectClose(run(), expected, 1e-3);
}

TEST_P(FloatKernels, AttentionWithKeysInBytes) {
  // Rows that bytes hold exactly, each at a step of its own, so the result is as close as in words.
  auto rows = [&](int64_t count, int64_t depth) {
    Tensor tensor = integers(ElementType::F32, {1, 2, count, depth}, -INT8_MAX, INT8_MAX);
    for (int64_t first = 0; first < tensor.size(); first += depth) {
      std::span<float> row = tensor.values<float>().subspan(first, depth);
      row[between(0, depth - 1)] = between(0, 1) ? INT8_MAX : -INT8_MAX;
      float step = 0.002F * static_cast<float>(between(0, 9));
      for (float &value : row)
        value *= step;
    }
    return tensor;
  };
  auto attend = [&](const Tensor &queries, const Tensor &keys, int64_t features) {
    Value query = input(queries, {2});
    int64_t count = keys.shape()[2];
    output(emit.create<hir::AttentionOp>(
        hir::typeOf(query).withShape(hir::withExtent(shapeOf(query), 3, features)), query,
        input(keys, {2}), input({1, 2, count, features}, {2}), input({1, 1, 1, count}, {3}),
        builder.getF32FloatAttr(0.3F)));
  };
  attend(rows(83, 1), rows(1, 1), 4);
  attend(rows(200, 33), rows(301, 33), 70);
  Tensor queries = rows(91, 64);
  queries.set(70, NAN);
  attend(queries, rows(70, 64), 9);

  finish();
  std::vector<Tensor> expected = hir::interpret(function, inputs);
  convertToMIR(*module);
  module->walk([](mir::AttentionOp op) {
    op.setWords(true);
    op.setBytes(true);
  });
  expectClose(run(), expected, 1e-3);
}

TEST_P(FloatKernels, Reductions) {
  Value x = input({3, 37, 70}, {1});
  for (ReduceKind kind : {ReduceKind::Sum, ReduceKind::Max})
    for (const Extents &axes : {Extents{0}, {1}, {2}, {0, 2}, {0, 1, 2}})
      output(emit.reduce(kind, x, axes));
  output(emit.reduce(ReduceKind::Min, input(integers(ElementType::I32, {5, 41}, -99, 99)), {1}));
  output(emit.reduce(ReduceKind::Sum, input({4, 0}, {1}), {1}));
  output(emit.create<hir::ScanOp>(hir::typeOf(x), ReduceKind::Sum, x, 1));
  expectAgreement(2e-4);
}

TEST_P(FloatKernels, NormsAndSoftmax) {
  for (int64_t length : {1, 13, 128}) {
    Value x = input({5, 3, length}, {0});
    output(emit.mul(emit.norm(emit.add(x, emit.scalar(10, x)), 1e-5F, /*centered=*/true),
                    weight({1, 1, length})));
    output(emit.norm(emit.swapAxes(x, 1, 2), 1e-5F, /*centered=*/false));
    output(emit.softmax(x, 2));
    output(emit.softmax(x, 0));
  }
  expectAgreement();
}

TEST_P(FloatKernels, Activations) {
  Floats values{-1e30F, -100, 100, 1e30F, NAN};
  for (int step = -1200; step <= 1200; ++step)
    values.push_back(static_cast<float>(step) / 100);
  Value x = input(Tensor::floats(values));
  for (UnaryKind kind :
       {UnaryKind::Gelu, UnaryKind::Erf, UnaryKind::Tanh, UnaryKind::Sigmoid, UnaryKind::Exp})
    output(emit.unary(kind, x));
  output(relu(x));
  expectAgreement(1e-6);
}

TEST_P(FloatKernels, MovesElements) {
  Value x = input({4, 5, 6}, {0});
  const Dim &rows = shapeOf(x)[0];
  output(x);
  output(x);
  output(weight({3}));
  output(emit.reshape(emit.swapAxes(x, 1, 2), {rows * 2, 15}));
  output(emit.slice(x, {0, 4, 1}, {1, -2, 3}, {rows, 3, 2}));
  output(emit.pad(x, {1, 0, 2}, {0, 3, 1}, 7));
  output(emit.concat({x, emit.broadcast(weight({1, 5, 1}), {rows, 5, 1}), x}, 2));
  for (int64_t axis : {0, 2})
    output(emit.take(x, input(integers(ElementType::I64, {21}, -4, 3)), axis));
  expectAgreement(0);
}

TEST_P(FloatKernels, ReportsTheIndexThatIsOutOfRange) {
  output(emit.take(input({4, 3}),
                   input(Tensor::fromValues(ElementType::I64, {3}, Extents{3, -5, 9})), 0));
  finish();
  EXPECT_THAT([&] { run(); }, testing::ThrowsMessage<std::runtime_error>(
                                  testing::HasSubstr("index -5 is out of range")));
}

INSTANTIATE_TEST_SUITE_P(EveryTarget, FloatKernels, testing::ValuesIn(test::targetsToRun()));

} // namespace
