//===- TensorDistanceTest.cpp - The figures of a comparison by tensor -----===//

#include "itc/Numerics/TensorDistance.h"

#include "itc/Numerics/Basics.h"
#include "itc/Numerics/StoredLayer.h"

#include <gmock/gmock.h>

using namespace itc;
using testing::DoubleNear;
using testing::ElementsAre;

static auto distance(const Floats &reference, const Floats &candidate) {
  return measureDistances(Tensor::floats(reference), Tensor::floats(candidate));
}

TEST(TensorDistance, FollowsTheDefinitions) {
  EXPECT_THAT(distance({3, 4}, {4, 3}),
              ElementsAre(1, DoubleNear((1. / 3 + 1. / 4) / 2, 1e-6), DoubleNear(24. / 25, 1e-9),
                          DoubleNear(std::log(4. / 3), 1e-5), DoubleNear(12.5, 1e-6)));
}

TEST(TensorDistance, ZerosAndNonNumbersGiveFiniteFigures) {
  constexpr size_t cosine = 2;
  EXPECT_EQ(distance({0, 0}, {0, 0})[cosine], 1);
  EXPECT_EQ(distance({0, 0}, {0, 1})[cosine], 0);
  EXPECT_EQ(distance({NAN, -INFINITY}, {1e-9, -1e9}).front(), 0);
}

TEST(StoredLayer, EachGroupHasItsOwnGains) {
  StoredLayer layer{.weight = Tensor::fromValues(ElementType::I8, {2, 2, 1}, Extents{1, 2, 3, 4}),
                    .scales = Tensor::floats(Floats{1, 10}),
                    .gains = Tensor::floats(Floats{0.5, 2})};
  EXPECT_THAT(layer.effectiveWeight(/*isEmbedding=*/false).toVector<float>(),
              ElementsAre(0.5, 1, 60, 80));
}
