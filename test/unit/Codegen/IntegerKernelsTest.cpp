//===- IntegerKernelsTest.cpp - Every target computes the same integers ---===//
//
// The oracle is the same layer on floats that hold the integers, whose sums are
// small enough to be exact.
//
//===----------------------------------------------------------------------===//

#include "KernelTest.h"

using namespace itc;

namespace {

class IntegerKernels : public test::KernelTest {
protected:
  Value bytes(const Extents &shape, int64_t lowest) {
    return input(integers(ElementType::F32, shape, lowest, 255));
  }
  Value levels(const Extents &shape, int64_t limit) {
    return emit.constant(integers(ElementType::F32, shape, -limit, limit));
  }
  Value centered(Value value) { return emit.sub(value, emit.scalar(zeroPoint, value)); }

  void addConv(const Extents &image, int64_t channels, int64_t groups, int64_t limit) {
    output(emit.create<hir::ConvOp>(
        type({image[0], channels, image[2], image[3]}), centered(bytes(image, 0)),
        levels({channels, image[1] / groups, 3, 3}, limit), Value(), Extents{1, 1}, Extents{1, 1},
        Shape{1, 1}, groups, mlir::StringAttr()));
  }

  void addDepthwise(const Extents &image, const Extents &window, int64_t stride) {
    Shape result = toShape(image);
    Extents filter{image[1], 1};
    for (auto [axis, size] : llvm::enumerate(window)) {
      result[axis + 2] = (image[axis + 2] - size) / stride + 1;
      filter.push_back(size);
    }
    output(emit.create<hir::ConvOp>(type(result), centered(bytes(image, 0)), levels(filter, 127),
                                    Value(), Extents(window.size(), stride),
                                    Extents(window.size(), 1), Shape(window.size()), image[1],
                                    mlir::StringAttr()));
  }

  /// Images of free sizes count as large, and the wide one makes each band slide.
  void addWindowsOnConvolutions() {
    struct Case {
      int64_t batch, height, width, window, stride, low;
      bool isPool;
    };
    constexpr int64_t channels = 37;
    for (auto [batch, height, width, window, stride, low, isPool] :
         {Case{1, 17, 700, 3, 1, 1, false}, Case{2, 35, 9, 3, 2, 1, false},
          Case{1, 1, 2, 5, 1, 2, false}, Case{2, 40, 150, 3, 2, 1, true},
          Case{1, 20, 300, 2, 3, 0, true}}) {
      Value image = input(integers(ElementType::F32, {batch, 2, height, width}, 0, 5), {2, 3});
      Shape shape = hir::shapeOf(image);
      shape[1] = channels;
      Value wide = emit.create<hir::ConvOp>(type(shape), image, levels({channels, 2, 1, 1}, 3),
                                            Value(), Extents{1, 1}, Extents{1, 1}, Shape{0, 0}, 1,
                                            mlir::StringAttr());
      for (int64_t axis : {2, 3})
        shape[axis] = floorDiv(shape[axis] + 2 * low - window, stride) + 1;
      Extents strides{stride, stride}, ones{1, 1};
      if (isPool)
        output(emit.create<hir::PoolOp>(type(shape), hir::ReduceKind::Max, wide,
                                        Extents{window, window}, strides, ones, Shape{low, low}));
      else
        output(emit.create<hir::ConvOp>(
            type(shape), wide, levels({channels, 1, window, window}, 127), Value(), strides, ones,
            Shape{low, low}, channels, mlir::StringAttr()));
    }
  }

  /// Quantizes what the function returns, and compares that with the same floats rounded here.
  void expectBytes(int64_t zero, double tolerance) {
    finish();
    std::vector<Tensor> expected = hir::interpret(function, inputs);
    convertToMIR(*module);
    mlir::Operation *terminator = function.front().getTerminator();
    builder.setInsertionPoint(terminator);
    for (auto [result, floats] : llvm::zip(terminator->getOpOperands(), expected)) {
      // An output may share its memory with an input.
      floats = Tensor::fromBytes(floats.type(), floats.shape(), floats.bytes());
      Floats gains(floats.shape().back());
      std::ranges::generate(gains, [&] { return std::ldexp(1.0F, int(between(0, 6))); });
      for (auto [index, value] : llvm::enumerate(floats.values<float>())) {
        float level = std::nearbyint(value * gains[index % gains.size()] + float(zero));
        value = std::isnan(level) ? 0 : std::clamp(level, 0.0F, 255.0F);
      }
      result.set(mir::QuantizeOp::create(
          builder, location, hir::typeOf(result.get()).withElementType(ElementType::U8),
          result.get(), mir::ConstantOp::create(builder, location, Tensor::floats(gains)), zero));
    }
    function.setType(
        builder.getFunctionType(function.getArgumentTypes(), terminator->getOperandTypes()));
    for (auto [found, floats] : llvm::zip_equal(run(), expected))
      for (int64_t index = 0; index < floats.size(); ++index)
        ASSERT_NEAR(found.at<double>(index), floats.at<double>(index), tolerance) << index;
  }

  void addEpilogues() {
    for (int64_t columns : {5, 48, 83}) {
      auto layer = [&] {
        Value sums = emit.matmul(input({13, 9}), weight({9, columns}));
        return emit.add(emit.mul(sums, weight({1, columns})), weight({1, columns}));
      };
      auto bound = [&](hir::BinaryKind kind, Value value, double limit) {
        return emit.binary(kind, value, emit.scalar(limit, value));
      };
      output(layer());
      output(bound(hir::BinaryKind::Max, emit.add(layer(), layer()), 0));
      output(bound(hir::BinaryKind::Min, bound(hir::BinaryKind::Max, layer(), -1), 6));
      output(bound(hir::BinaryKind::Max, emit.add(layer(), input({13, columns})), 0));
    }
  }

  void addLayers() {
    // The last pair of limits overflows AVX2's 16-bit sums.
    for (int64_t limit : {7, 64, 127}) {
      int64_t depth = between(1, 130);
      output(emit.matmul(centered(bytes({between(1, 20), depth}, limit == 7 ? 0 : 250)),
                         levels({depth, between(1, 100)}, limit)));
    }
    addConv({1, 3, 6, 7}, 17, 1, 64);
    addConv({2, 10, 5, 4}, 6, 2, 127);
    addConv({1, 21, 4, 9}, 21, 21, 127);
  }

  /// Stores the weights as `stored`, and gives the layers their inputs as `activations`.
  void expectExact(ElementType stored, ElementType activations) {
    finish();
    std::vector<Tensor> expected = hir::interpret(function, inputs);
    convertToMIR(*module);
    for (mir::LayerOpInterface layer : mir::layersOf(*module)) {
      layer.lookupWeight().setTensor(layer.lookupWeight().getTensor().cast(stored));
      if (isFloat(activations))
        continue;
      builder.setInsertionPoint(layer);
      hir::TensorType floats = hir::typeOf(layer.getInput());
      Value ones = mir::ConstantOp::create(
          builder, location, Tensor::floats(Floats(floats.getShape().back().estimate(), 1)));
      layer.getInputOperand().set(mir::QuantizeOp::create(builder, location,
                                                          floats.withElementType(activations),
                                                          layer.getInput(), ones, zeroPoint));
      layer->setAttr("zero_point", builder.getI64IntegerAttr(zeroPoint));
    }
    expectClose(run(), expected, 0);
  }

  static constexpr int zeroPoint = 37;
};

TEST_P(IntegerKernels, BytesTimesIntegers) {
  addLayers();
  expectExact(ElementType::I8, ElementType::U8);
}

TEST_P(IntegerKernels, WordsKeepFractions) {
  addLayers();
  // Halves and quarters, within the range of a byte.
  for (Tensor &tensor : inputs)
    for (float &value : tensor.values<float>())
      value = std::max(value - static_cast<float>(between(0, 3)) / 4, 0.0F);
  expectExact(ElementType::I8, ElementType::U16);
}

TEST_P(IntegerKernels, WordsOnBothSidesOfOverflow) {
  // Sums of 218 * 256 * 127 fit 32 bits 302 times.
  for (int64_t depth : {302, 303})
    output(emit.matmul(centered(bytes({3, depth}, 255)),
                       emit.constant(Tensor::floats(Floats(depth, 127)).reshaped({depth, 1}))));
  expectExact(ElementType::I8, ElementType::U16);
}

TEST_P(IntegerKernels, FewRowsTakeWiderPanels) {
  for (int64_t rows : {1, 2})
    for (int64_t columns : {24, 100})
      output(emit.matmul(centered(bytes({rows, 45}, 0)), levels({45, columns}, rows * 60)));
  expectExact(ElementType::I8, ElementType::U8);
}

TEST_P(IntegerKernels, DepthwiseAtEveryWidthAndWindow) {
  addDepthwise({2, 64 + 32 + 16 + 5, 5, 11}, {3, 3}, 1);
  addDepthwise({1, 96, 7, 20}, {3, 3}, 2);
  addDepthwise({1, 40, 6, 7}, {5, 5}, 1);
  addDepthwise({1, 16, 9, 3}, {2, 1}, 1);
  addDepthwise({1, 70, 30}, {11}, 1);
  addDepthwise({1, 33, 30}, {3}, 2);
  expectExact(ElementType::I8, ElementType::U8);
}

TEST_P(IntegerKernels, WindowsRunInBandsWithTheConvolutionBefore) {
  addWindowsOnConvolutions();
  expectExact(ElementType::I8, ElementType::U8);
}

TEST_P(IntegerKernels, WindowsRunInBandsOfFloats) {
  addWindowsOnConvolutions();
  expectExact(ElementType::F16, ElementType::F32);
}

TEST_P(IntegerKernels, SeveralProductsShareAnEpilogue) {
  auto product = [&](int64_t depth, int64_t limit) {
    return emit.matmul(centered(bytes({15, depth}, 0)), levels({depth, 77}, limit));
  };
  output(emit.sub(emit.add(product(9, 7), product(70, 127)), product(33, 64)));
  expectExact(ElementType::I8, ElementType::U8);
}

TEST_P(IntegerKernels, RoundingToBytesSaturates) {
  Floats special{NAN, INFINITY, -INFINITY, 3e9F, -3e9F, 7e4F, 0.5F, 1.5F, 254.5F, -0.25F};
  for (int64_t columns : {1, 16, 32, 77}) {
    Tensor values = normal({11, columns});
    for (auto [index, value] : llvm::enumerate(special))
      values.set(columns * int64_t(index), value);
    output(input(values));
  }
  expectBytes(zeroPoint, 0);
}

TEST_P(IntegerKernels, GainsFoldIntoScales) {
  addEpilogues();
  expectBytes(0, 1);
}

TEST_P(IntegerKernels, GainsFoldIntoScalesAboveAZeroPoint) {
  addEpilogues();
  expectBytes(zeroPoint, 1);
}

TEST_P(IntegerKernels, MaximaOfBytes) {
  // The convolution's quantization moves above the pool.
  for (int64_t size : {2, 5}) {
    int64_t channels = 64 + 16 + 3, side = (13 - size) / 2 + 1;
    Value pooled =
        emit.create<hir::PoolOp>(type({1, channels, side, side}), hir::ReduceKind::Max,
                                 centered(bytes({1, channels, 13, 13}, 0)), Extents{size, size},
                                 Extents{2, 2}, Extents{1, 1}, Shape{0, 0});
    output(emit.create<hir::ConvOp>(type({1, 4, side, side}), pooled,
                                    levels({4, channels, 1, 1}, 64), Value(), Extents{1, 1},
                                    Extents{1, 1}, Shape{0, 0}, 1, mlir::StringAttr()));
  }
  expectExact(ElementType::I8, ElementType::U8);
}

TEST_P(IntegerKernels, WinogradOnImagesThatDoNotFillItsPatches) {
  addConv({2, 33, 19, 22}, 70, 1, 127);
  addConv({1, 64, 20, 20}, 32, 1, 127);
  addConv({1, 32, 1, 401}, 33, 1, 127);
  expectExact(ElementType::I8, ElementType::U8);
}

TEST_P(IntegerKernels, FreeImagesAreConvolvedDirectlyWhenSmall) {
  for (int64_t side : {3, 14}) {
    Value image = input(integers(ElementType::F32, {1, 32, side, side}, 0, 255), /*free=*/{2, 3});
    output(emit.create<hir::ConvOp>(hir::typeOf(image), centered(image), levels({32, 32, 3, 3}, 30),
                                    Value(), Extents{1, 1}, Extents{1, 1}, Shape{1, 1}, 1,
                                    mlir::StringAttr()));
  }
  expectExact(ElementType::I8, ElementType::U8);
}

TEST_P(IntegerKernels, WinogradAtTheExtremes) {
  // Stripes and checks of 0 and 255 give the largest transforms.
  Tensor image(ElementType::F32, {4, 32, 20, 20});
  for (int64_t index = 0; index < image.size(); ++index) {
    int64_t pattern = index / (32 * 400), y = index / 20 % 20, x = index % 20;
    image.set(index, 255 * ((pattern % 2 * (x / 2) + pattern / 2 * (y / 2) + 1) % 2));
  }
  output(emit.create<hir::ConvOp>(
      type({4, 32, 20, 20}), centered(input(image)),
      emit.constant(Tensor::floats(Floats(32 * 32 * 9, -127)).reshaped({32, 32, 3, 3})), Value(),
      Extents{1, 1}, Extents{1, 1}, Shape{1, 1}, 1, mlir::StringAttr()));
  expectExact(ElementType::I8, ElementType::U8);
}

TEST_P(IntegerKernels, ALoneLastChannelLeavesThePaddingAlone) {
  for (int64_t channels : {17, 33, 49})
    addConv({1, channels, 3, 4}, 2, 1, 127);
  expectExact(ElementType::I8, ElementType::U8);
}

TEST_P(IntegerKernels, RunsEndBeforeTheyOverflow) {
  for (float level : {0.0F, 1.0F, -8.0F, 9.0F})
    output(emit.matmul(centered(bytes({7, 1100}, 255)),
                       emit.constant(Tensor::floats(Floats(2200, level)).reshaped({1100, 2}))));
  addConv({1, 21, 6, 7}, 17, 1, 20);
  expectExact(ElementType::I8, ElementType::U8);
}

TEST_P(IntegerKernels, RunsHoldTheWorstInputsOfEveryColumn) {
  // Each column has a row that is 255 at just its positive weights, and one at just the others.
  // The last panels are too heavy for runs.
  constexpr int64_t depth = 203, columns = 70;
  for (int64_t limit : {2, 17, 33}) {
    Tensor weights = integers(ElementType::F32, {depth, columns}, -limit, limit);
    Tensor rows(ElementType::F32, {2 * columns, depth});
    for (int64_t index = 0; index < weights.size(); ++index) {
      int64_t column = index % columns;
      if (column >= 60)
        weights.set(index, between(-64, 64));
      rows.set((2 * column + (weights.at<float>(index) > 0)) * depth + index / columns, 255);
    }
    output(emit.matmul(centered(input(rows)), emit.constant(weights)));
  }
  expectExact(ElementType::I8, ElementType::U8);
}

TEST_P(IntegerKernels, FloatsTimesIntegers) {
  addLayers();
  expectExact(ElementType::I8, ElementType::F32);
}

TEST_P(IntegerKernels, FloatsTimesHalves) {
  addLayers();
  expectExact(ElementType::F16, ElementType::F32);
}

TEST_P(IntegerKernels, PairsAtAndJustPastTheLimit) {
  for (float level : {64.0F, -64.0F, 65.0F, -65.0F})
    output(emit.matmul(centered(bytes({1, 8}, 255)),
                       emit.constant(Tensor::floats(Floats(16, level)).reshaped({8, 2}))));
  expectExact(ElementType::I8, ElementType::U8);
}

INSTANTIATE_TEST_SUITE_P(EveryTarget, IntegerKernels, testing::ValuesIn(test::targetsToRun()));

} // namespace
