//===- AllocationTest.cpp - Reverse water-filling -------------------------===//

#include "itc/Numerics/Allocation.h"

#include "itc/Numerics/Basics.h"

#include <gtest/gtest.h>

using namespace itc;

static LayerFacts layer(double size, double sensitivity, double redundancy = 0) {
  return {.size = size,
          .sensitivity = sensitivity,
          .redundancy = redundancy,
          .idm = sensitivity / size / (1 + redundancy),
          .work = size};
}

TEST(Allocation, EveryWeightCarriesTheLevel) {
  constexpr double level = 1e-9;
  std::vector layers{layer(1e6, 1), layer(1e4, 0.1, 3), layer(1e5, 2, 0.5)};
  Plan plan = planAtLevel(layers, level, {});
  for (size_t index = 0; index < layers.size(); ++index) {
    EXPECT_NEAR(plan.layers[index].error / layers[index].size, level, 1e-15);
    EXPECT_NEAR(plan.layers[index].storedBits, idealBits(layers[index].idm, level), 0.01);
  }
}

TEST(Allocation, NoTradeOfBitsLowersTheError) {
  Random random(0);
  for (int trial = 0; trial < 100; ++trial) {
    std::vector layers{layer(1e5 * std::exp(random.noise()), 1),
                       layer(1e5, std::exp(random.noise()), 1)};
    Plan plan = planAtLevel(layers, 1e-8, {});
    double moved = 1e4 * random.noise();
    double traded = plan.layers[0].error * std::exp2(-2 * moved / layers[0].size) +
                    plan.layers[1].error * std::exp2(2 * moved / layers[1].size);
    ASSERT_GE(traded, plan.error * (1 - 1e-12));
  }
}

TEST(Allocation, WidensOnlyWhereBytesFallFarShort) {
  LayerFacts facts = layer(1e3, 1);
  facts.finestStep = 0.03;
  auto bitsAt = [&](double level) { return planAtLevel({&facts, 1}, level, {}).layers[0].bits; };
  EXPECT_EQ(bitsAt(2e-8), 8);
  EXPECT_EQ(bitsAt(1e-10), 16);
  EXPECT_EQ(bitsAt(1e-14), 32);
  facts.fitsHalf = false;
  EXPECT_EQ(bitsAt(1e-10), 32);
}

TEST(Allocation, SpendsAQuarterMoreErrorOnTheMostArithmetic) {
  std::vector layers{layer(1e6, 1), layer(1e6, 1)};
  layers[0].activationError = layers[1].activationError = 4e-4;
  layers[1].work *= 10;
  Plan plan = planAtLevel(layers, 1e-9, {});
  EXPECT_EQ(plan.layers[0].activationBits, 16);
  EXPECT_EQ(plan.layers[1].activationBits, 8);
  layers[0].gainsFromWords = false;
  EXPECT_EQ(planAtLevel(layers, 1e-9, {}).layers[0].activationBits, 32);
  EXPECT_EQ(planAtLevel(layers, 1e-9, {.speedShare = 0}).layers[1].activationBits, 32);
}

TEST(Allocation, NarrowsTheWeightsThatAreMultipliedMost) {
  constexpr double level = 1e-9;
  std::vector layers{layer(1e6, 1), layer(1e5, 0.1), layer(1e5, 0.1)};
  for (LayerFacts &facts : layers) {
    facts.finestStep = 0.03;
    facts.activationError = 0;
    facts.gainsFromRuns = true;
  }
  layers[1].work *= 1000;
  layers[2].work *= 1000;
  layers[2].gainsFromRuns = false;
  Plan fast = planAtLevel(layers, level, {.speedShare = 0.03});
  Plan accurate = planAtLevel(layers, level, {.speedShare = 0});
  EXPECT_EQ(fast.layers[0].bits, 8);
  // Its step of 0.11 is nearly the finest that 6 bits hold.
  EXPECT_EQ(fast.layers[1].bits, 6);
  EXPECT_EQ(fast.layers[2].bits, 8);
  EXPECT_EQ(accurate.layers[1].bits, 8);
  EXPECT_LE(fast.error, 1.03 * accurate.error);
}

TEST(Allocation, ALayerOfFewBitsStaysOnTheTrellis) {
  LayerFacts facts = layer(1e6, 1);
  facts.finestStep = 0.03;
  facts.activationError = 0;
  facts.gainsFromRuns = true;
  Precision precision = planAtLevel({&facts, 1}, 2e-8, {}).layers[0];
  EXPECT_NEAR(precision.storedBits, 3.08, 0.02);
  EXPECT_EQ(precision.bits, 8);
}

TEST(Allocation, ALayerWithNoMeasuredEffectKeepsItsBits) {
  LayerFacts facts = layer(1e6, 0);
  Precision precision = planAtLevel({&facts, 1}, 1, {}).layers[0];
  EXPECT_EQ(precision.bits, 8);
  EXPECT_FALSE(precision.step);
}

TEST(Allocation, FindsBothSidesOfAJump) {
  auto [below, above] = findLevel([](double level) { return level >= 3e-7; });
  EXPECT_LT(below, 3e-7);
  EXPECT_GE(above, 3e-7);
  EXPECT_LT(above / below, 1.001);
}
