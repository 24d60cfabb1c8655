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

TEST_P(IntegerKernels, WinogradOnImagesThatDoNotFillItsPatches) {
  addConv({2, 33, 19, 22}, 70, 1, 127);
  addConv({1, 64, 20, 20}, 32, 1, 127);
  addConv({1, 32, 1, 401}, 33, 1, 127);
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
