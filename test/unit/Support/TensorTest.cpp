//===- TensorTest.cpp - Views, copies and conversions ---------------------===//

#include "Testing.h"

#include <cmath>

using namespace itc;
using namespace itc::test;
using testing::ElementsAre;

TEST(Tensor, RefusesImpossibleShapes) {
  EXPECT_THAT([] { elementCount(Extents{2, -1}); }, failsWith("[2, -1]"));
  EXPECT_THAT([] { elementCount(Extents{0, INT64_MAX, 2}); }, failsWith("no array"));
  EXPECT_THAT([] { Tensor::fromBytes(ElementType::F32, {2}, Bytes(7)); },
              failsWith("needs 8 bytes"));
}

TEST(Tensor, TransposesEveryElement) {
  Tensor result = counting(ElementType::I32, {37, 3, 21}).transposed(Extents{1, 2, 0});
  ASSERT_EQ(result.shape(), Extents({3, 21, 37}));
  for (int64_t index = 0; index < result.size(); ++index)
    ASSERT_EQ(result.at<int64_t>(index), index % 37 * 63 + index / 37);
}

TEST(Tensor, StridesMayBeZeroOrNegative) {
  Tensor result = counting(ElementType::U8, {3}).strided({2, 3}, {0, -1}, 2);
  EXPECT_THAT(result.toVector<int>(), ElementsAre(2, 1, 0, 2, 1, 0));
}

TEST(Tensor, RowsOutliveTheirSourceAndJoinAgain) {
  std::vector parts{counting(ElementType::F16, {5, 2}).rows(0, 2),
                    counting(ElementType::F16, {5, 2}).rows(2, 3)};
  EXPECT_TRUE(identical(Tensor::concatenate(parts), counting(ElementType::F16, {5, 2})));
  parts.emplace_back(ElementType::F16, Extents{1, 3});
  EXPECT_THAT([&] { Tensor::concatenate(parts); }, failsWith("cannot stack"));
}

TEST(Tensor, CastsSaturate) {
  Tensor floats = Tensor::floats(std::vector{-1e9F, -1.7F, NAN, INFINITY});
  EXPECT_THAT(floats.cast(ElementType::I8).toVector<int>(), ElementsAre(-128, -1, 0, 127));
}

TEST(Tensor, LosslessCastsAllowOnlyFloatRounding) {
  auto convert = [](double value, ElementType type) {
    return Tensor::fromValues(ElementType::F64, {}, std::vector{value})
        .castLosslessly(type)
        .at<double>(0);
  };
  EXPECT_EQ(convert(0.1, ElementType::F32), 0.1F);
  EXPECT_EQ(convert(-3, ElementType::I8), -3);
  EXPECT_THROW(convert(0.5, ElementType::I64), Error);
  EXPECT_THROW(convert(2, ElementType::Bool), Error);
  EXPECT_THROW(convert(1e300, ElementType::F32), Error);
}
