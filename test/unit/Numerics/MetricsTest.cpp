//===- MetricsTest.cpp - Errors against values worked by hand -------------===//

#include "itc/Numerics/Metrics.h"

#include "itc/Numerics/Basics.h"

#include <gtest/gtest.h>

using namespace itc;

static double errorOf(const Criterion &criterion, const Extents &shape, const Floats &reference,
                      const Floats &candidate) {
  ErrorSum sum(criterion);
  sum.add(Tensor::floats(reference).reshaped(shape), Tensor::floats(candidate).reshaped(shape));
  return criterion.fromAdditive(sum.mean());
}

TEST(Metrics, Relative) {
  Criterion relative;
  EXPECT_NEAR(errorOf(relative, {2}, {3, 4}, {3, 5}), 0.2, 1e-12);
  EXPECT_NEAR(errorOf(relative, {2}, {0, 0}, {3, 4}), 5, 1e-12);
  EXPECT_EQ(errorOf(relative, {2}, {NAN, 1}, {7, 1}), 0);
  EXPECT_EQ(errorOf(relative, {2}, {1, 1}, {NAN, 1}), INFINITY);
}

TEST(Metrics, EverySpellingOfTwoClassesHasOneKL) {
  double expected = 0.5 * std::log(0.5 / 0.25) + 0.5 * std::log(0.5 / 0.75);
  float logOdds = std::log(3.0F);
  EXPECT_NEAR(errorOf({.metric = Metric::KL}, {1, 2}, {5, 5}, {0, logOdds}), expected, 1e-6);
  EXPECT_NEAR(errorOf({.metric = Metric::KL}, {1, 1}, {0}, {logOdds}), expected, 1e-6);
  EXPECT_NEAR(errorOf({.metric = Metric::KL, .probabilityAxis = -1}, {2}, {0.5, 0.5}, {0.75, 0.25}),
              expected, 1e-6);
  EXPECT_NEAR(errorOf({.metric = Metric::KL, .probabilityAxis = 0}, {2, 2}, {0.5, 0.5, 0.5, 0.5},
                      {0.25, 0.25, 0.75, 0.75}),
              expected, 1e-6);
}

TEST(Metrics, AMaskedClassCountsForNothing) {
  EXPECT_NEAR(errorOf({.metric = Metric::KL}, {1, 3}, {1, 2, -INFINITY}, {2, 3, -INFINITY}), 0,
              1e-12);
}

TEST(Metrics, ASmallPartIsJudgedByItselfAndPaddingNotAtAll) {
  for (bool isStrict : {false, true}) {
    ErrorSum sum({.isStrict = isStrict});
    sum.add(Tensor::floats(Floats{300, 400, 1, 1}), Tensor::floats(Floats{300, 400, 0.5, 99}),
            std::array{0, 0, 1, ignoredPart});
    EXPECT_NEAR(std::sqrt(sum.mean()), isStrict ? 0.5 : 0.001, 1e-6);
    EXPECT_EQ(sum.describeWorst(), isStrict ? "part 2 of 2" : "");
  }
}

TEST(Metrics, ADetectorThatFindsNothingFails) {
  Floats scores(1000, 0.01F), blind = scores;
  scores[7] = 0.9F;
  blind[7] = 0.49F;
  double missed = 0.9 * std::log(0.9 / 0.49) + 0.1 * std::log(0.1 / 0.51);
  Criterion criterion{.metric = Metric::KL, .probabilityAxis = -1};
  EXPECT_NEAR(errorOf(criterion, {1000}, scores, blind), missed / 1000, 1e-7);
  criterion.isStrict = true;
  EXPECT_NEAR(errorOf(criterion, {1000}, scores, blind), missed, 1e-6);
}

TEST(Metrics, LogitsMayBeLabels) {
  // A shift of both logits changes no softmax, but does change each label.
  float logOdds = std::log(3.0F);
  EXPECT_NEAR(errorOf({.metric = Metric::KL, .isStrict = true}, {1, 2}, {0, 0}, {logOdds, logOdds}),
              0.5 * std::log(0.5 / 0.25) + 0.5 * std::log(0.5 / 0.75), 1e-6);
}

TEST(Metrics, Mismatch) {
  EXPECT_EQ(errorOf({.metric = Metric::Mismatch}, {4}, {1, 2, 3, 4}, {1, 2, 0, 4}), 0.25);
}

TEST(Metrics, TheUpperBoundCoversTheTrueMean) {
  Random random(0);
  int covered = 0;
  for (int trial = 0; trial < 400; ++trial) {
    ErrorSum sum{Criterion()};
    for (int sample = 0; sample < 6; ++sample) {
      sum.add(Tensor::floats(Floats{1}),
              Tensor::floats(Floats{1 + std::sqrt(5 + random.normal())}));
      sum.finishSample();
    }
    covered += sum.upperBound() >= 5 ? 1 : 0;
  }
  EXPECT_NEAR(covered, 380, 12);
}

TEST(Metrics, TheUpperBoundAllowsForTheTailOfSkewedErrors) {
  // Log-normal errors of mean 1, whose deviation is 2.
  const double logDeviation = std::sqrt(std::log(5));
  Random random(0);
  int plainly = 0, withSpread = 0;
  for (int trial = 0; trial < 400; ++trial) {
    Tally tally;
    for (size_t sample = 0; sample < 12; ++sample)
      tally[sample] = {std::exp(logDeviation * (random.normal() - logDeviation / 2)), 1};
    plainly += tally.upperBound() >= 1 ? 1 : 0;
    tally.leastSpread = 2;
    withSpread += tally.upperBound() >= 1 ? 1 : 0;
  }
  EXPECT_LT(plainly, 340);
  EXPECT_GE(withSpread, 380);
}
