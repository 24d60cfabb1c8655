//===- ConstantTest.cpp - The coder's exactness, size and safety ----------===//

#include "../Support/Testing.h"
#include "itc/Runtime/Artifact.h"

#include <cmath>

using namespace itc;
using namespace itc::test;

/// The share of a bit that a weight may cost beyond its entropy.
static constexpr double allowedWaste = 0.06;

namespace {
/// A matrix of rounded noise. Rows and columns each have one of `spreadCount`
/// spreads, which are evenly spaced over that many octaves.
struct Layer {
  static constexpr int64_t spreadCount = 7;

  int64_t rows = 256;
  int64_t columns = 1024;
  double deviation = 4;
  double rowOctaves = 0;
  double columnOctaves = 0;
  /// Of Student's t distribution: the fewer, the heavier the tails.
  double degreesOfFreedom = 100;

  /// Elements of one kind have the same distribution.
  int64_t kindOf(int64_t index) const {
    return index / columns % spreadCount * spreadCount + index % columns % spreadCount;
  }

  Tensor draw() const {
    std::mt19937 random(1);
    std::student_t_distribution noise(degreesOfFreedom);
    Tensor matrix(ElementType::I8, {rows, columns});
    for (int64_t index = 0; index < matrix.size(); ++index) {
      auto [row, column] = std::div(kindOf(index), spreadCount);
      double octaves =
          (rowOctaves * static_cast<double>(row) + columnOctaves * static_cast<double>(column)) /
          (spreadCount - 1);
      matrix.set(index, std::round(std::clamp(deviation * std::exp2(octaves) * noise(random),
                                              -127.0, 127.0)));
    }
    return matrix;
  }
};
} // namespace

/// The entropy of an element in bits, given its group.
static double entropyOf(
    const Tensor &matrix,
    const std::function<int64_t(int64_t)> &groupOf = [](int64_t) { return 0; }) {
  std::map<int64_t, std::array<double, 256>> groups;
  for (int64_t index = 0; index < matrix.size(); ++index)
    ++groups[groupOf(index)][matrix.values<uint8_t>()[index]];
  double bits = 0;
  for (const auto &[group, counts] : groups) {
    double total = std::reduce(counts.begin(), counts.end());
    for (double count : counts)
      bits += count > 0 ? count * std::log2(total / count) : 0;
  }
  return bits / static_cast<double>(matrix.size());
}

/// Checks that `constant` survives coding, and returns the size of its code.
static double codedBytes(const Tensor &constant) {
  Bytes coded = encodeConstant(constant);
  EXPECT_TRUE(identical(decodeConstant(coded), constant))
      << constant.type() << bracketed(constant.shape());
  return static_cast<double>(coded.size());
}

static double bitsPerElement(const Tensor &constant) {
  return 8 * codedBytes(constant) / static_cast<double>(constant.size());
}

TEST(Constant, IntegersCostTheirEntropy) {
  for (double degreesOfFreedom : {2.5, 100.0})
    for (double deviation : {0.15, 0.3, 1.0, 4.0, 16.0, 45.0}) {
      Tensor matrix =
          Layer{.rows = 64, .deviation = deviation, .degreesOfFreedom = degreesOfFreedom}.draw();
      EXPECT_LT(bitsPerElement(matrix), entropyOf(matrix) + allowedWaste)
          << deviation << ", " << degreesOfFreedom;
    }
}

TEST(Constant, RowsAndColumnsCostTheirOwnEntropy) {
  for (Layer layer :
       {Layer{.deviation = 1, .rowOctaves = 4}, Layer{.deviation = 1, .columnOctaves = 4},
        Layer{.deviation = 0.3, .rowOctaves = 3, .columnOctaves = 2.5, .degreesOfFreedom = 5}}) {
    Tensor matrix = layer.draw();
    double bits = bitsPerElement(matrix);
    EXPECT_LT(bits, entropyOf(matrix) - 0.1);
    EXPECT_LT(bits, entropyOf(matrix, std::bind_front(&Layer::kindOf, layer)) + allowedWaste);
  }
}

TEST(Constant, TinyLayersPayTensOfBytes) {
  for (double deviation : {0.5, 4.0, 30.0}) {
    Tensor matrix = Layer{.rows = 32, .columns = 9, .deviation = deviation}.draw();
    EXPECT_LT(codedBytes(matrix), entropyOf(matrix) * 32 * 9 / 8 + 60) << deviation;
  }
}

TEST(Constant, EveryShapeOfLayerSurvives) {
  for (int64_t rows : {0, 1, 3, 130})
    for (int64_t columns : {1, 63, 4097})
      codedBytes(
          Layer{.rows = rows, .columns = columns, .rowOctaves = 3, .columnOctaves = -3}.draw());
}

TEST(Constant, RareValuesInAConstantLayerSurvive) {
  Tensor sparse(ElementType::I8, {100, 10, 1000});
  EXPECT_LT(bitsPerElement(sparse), 0.001);
  for (int64_t value = -128; value < 128; ++value)
    sparse.set(3001 * (value + 128), value);
  EXPECT_LT(bitsPerElement(sparse), 0.02);
}

TEST(Constant, EveryTypeSurvives) {
  for (int type = 0; type <= static_cast<int>(ElementType::F64); ++type)
    for (const Extents &shape : {Extents{}, Extents{0}, Extents{5}, Extents{7, 9999}})
      codedBytes(counting(static_cast<ElementType>(type), shape));
}

TEST(Constant, ZeroedMantissaBytesAreFree) {
  Tensor steps = Layer{.rows = 1, .deviation = 30}.draw().cast(ElementType::F32);
  EXPECT_LT(bitsPerElement(steps), 11);
}

TEST(Constant, DamageIsRefusedOrDecodesToSomething) {
  Tensor layer =
      Layer{.rows = 70, .columns = 70, .deviation = 0.5, .rowOctaves = 3, .columnOctaves = 3}
          .draw();
  std::mt19937 random(2);
  for (const Bytes &coded : {encodeConstant(layer), encodeConstant(layer.cast(ElementType::F16))})
    for (size_t at = 0; at < coded.size(); at += 1 + at / 200) {
      EXPECT_THROW(decodeConstant(std::span(coded).first(at)), Error);
      Bytes damaged = coded;
      damaged[at] = static_cast<std::byte>(random());
      EXPECT_THAT([&] { decodeConstant(damaged); },
                  testing::AnyOf(testing::Throws<Error>(),
                                 testing::Not(testing::Throws<std::exception>())));
    }
}
