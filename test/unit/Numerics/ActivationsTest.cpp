//===- ActivationsTest.cpp - Statistics and schemes -----------------------===//

#include "itc/Numerics/Activations.h"

#include <gmock/gmock.h>

using namespace itc;
using testing::ElementsAre;

TEST(ChannelStatistics, SkipsRowsThatAreNotFinite) {
  ChannelStatistics statistics(2);
  statistics.add(Floats{1, -4, NAN, 100, 3, -2, 100, INFINITY});
  EXPECT_EQ(statistics.rows, 2);
  EXPECT_THAT(statistics.means(), ElementsAre(2, -3));
  EXPECT_THAT(statistics.lowest, ElementsAre(0, -4));
  EXPECT_THAT(statistics.highest, ElementsAre(3, 0));
}

TEST(ActivationScheme, FixedScalesClipNothingThatWasSeen) {
  Random random(0);
  for (double balance : {0.0, 0.5, 1.0}) {
    for (float shift : {0.0F, 2.0F}) {
      Floats values(800);
      for (size_t index = 0; index < values.size(); ++index)
        values[index] = (random.noise() + shift) * static_cast<float>(1 << index % 8);
      ChannelStatistics statistics(8);
      statistics.add(values);
      ActivationScheme scheme = ActivationScheme::fixed(statistics, balance);
      EXPECT_EQ(scheme.zeroPoint == 0, shift > 0);
      Floats rounded = values;
      scheme.simulate(rounded);
      for (size_t index = 0; index < values.size(); ++index)
        ASSERT_LE(std::abs(rounded[index] - values[index]) * scheme.gains[index % 8], 0.501);
    }
  }
}

TEST(ActivationScheme, LopsidedRowsGetALowZeroPoint) {
  Random random(0);
  for (auto [floor, least, most] : {std::tuple(0.0F, 16, 64), {-100.0F, 128, 128}}) {
    Floats values(6400);
    std::ranges::generate(values, [&] { return std::max(random.normal(), floor); });
    ChannelStatistics statistics(64);
    statistics.add(values);
    EXPECT_THAT(ActivationScheme::dynamic(statistics, /*balanced=*/true).zeroPoint,
                testing::AllOf(testing::Ge(least), testing::Le(most)));
  }
}

TEST(ActivationScheme, AConstantOutlierTakesNoPrecisionFromItsRow) {
  Random random(0);
  Floats values(400);
  for (size_t index = 0; index < values.size(); ++index)
    values[index] = index % 4 == 0 ? 3000 : random.noise();
  ChannelStatistics statistics(4);
  statistics.add(values);
  Floats rounded = values;
  ActivationScheme::dynamic(statistics, /*balanced=*/true).simulate(rounded);
  EXPECT_THAT(rounded, testing::Pointwise(testing::FloatNear(0.02F), values));
}
