//===- RoundingTest.cpp - Entropy, steps and error feedback ---------------===//

#include "itc/Numerics/Rounding.h"

#include "itc/Numerics/Entropy.h"
#include "itc/Numerics/Pairs.h"

#include <gtest/gtest.h>

using namespace itc;

namespace {

class Rounding : public testing::Test {
protected:
  static constexpr int64_t rows = 150, depth = 70;

  Rounding() {
    std::ranges::generate(values, [&] { return random.normal(); });
  }

  /// Neighbouring inputs have a correlation of 0.9, and all a large mean.
  Floats correlatedRow() {
    Floats row(depth);
    float state = random.normal();
    for (float &value : row) {
      state = 0.9F * state + std::sqrt(0.19F) * random.normal();
      value = 1000 + state;
    }
    return row;
  }

  std::vector<Feedback> feedbackFrom(int64_t samples) {
    Covariance covariance(1, depth);
    for (int64_t sample = 0; sample < samples; ++sample)
      covariance.add(correlatedRow(), pool);
    covariance.flush(pool);
    return std::move(covariance).factor(shape.gains);
  }

  /// The squared error of an output, under the true covariance of `correlatedRow`.
  double outputError(const Tensor &integers, const Floats &steps) {
    double sum = 0;
    for (int64_t row = 0; row < rows; ++row) {
      auto error = [&](int64_t column) {
        return integers.at<double>(row * depth + column) * steps[row] -
               values[row * depth + column];
      };
      for (int64_t i = 0; i < depth; ++i)
        for (int64_t j = 0; j < depth; ++j)
          sum += error(i) * error(j) * std::pow(0.9, std::abs(i - j));
    }
    return sum / rows;
  }

  Random random{0};
  ThreadPool pool{2};
  Floats values = Floats(rows * depth);
  WeightMatrix weights{values, rows};
  StepShape shape = StepShape::uniform(weights);
};

TEST_F(Rounding, EntropyPowerOfKnownDistributions) {
  EXPECT_NEAR(relativeEntropyPower(weights), 1, 0.04);
  // This sum of two products is Laplacian.
  for (float &value : values) {
    Floats factors{random.normal(), random.normal(), random.normal(), random.normal()};
    value = factors[0] * factors[1] + factors[2] * factors[3];
  }
  EXPECT_NEAR(relativeEntropyPower(weights), std::numbers::e / std::numbers::pi, 0.04);
  // Half the rows at three times the spread: a geometric mean square of 3 against a mean of 5.
  for (int64_t index = 0; index < rows * depth; ++index)
    values[index] = random.normal() * (index < rows * depth / 2 ? 3.0F : 1.0F);
  EXPECT_NEAR(relativeEntropyPower(weights), 0.6, 0.04);
}

TEST_F(Rounding, FeedbackGainsWhatTheFactorPredicts) {
  Floats steps(rows, 0.25);
  std::vector<Feedback> feedback = feedbackFrom(5000);
  double plain = outputError(roundWeights(weights, shape, steps, {}, {}, pool), steps);
  double fed = outputError(roundWeights(weights, shape, steps, {}, feedback, pool), steps);
  double predicted = 0;
  for (float innovation : feedback[0].innovations)
    predicted += innovation * square(0.25) / 12;
  EXPECT_LT(fed, plain / 2.5);
  EXPECT_LT(fed, predicted);
  EXPECT_GT(fed, predicted / 2);
}

TEST_F(Rounding, FeedbackFromFewRowsDoesNoHarm) {
  Floats steps(rows, 0.25);
  double plain = outputError(roundWeights(weights, shape, steps, {}, {}, pool), steps);
  for (int64_t samples : {0, 1, 5, 30})
    EXPECT_LT(
        outputError(roundWeights(weights, shape, steps, {}, feedbackFrom(samples), pool), steps),
        1.05 * plain);
}

TEST_F(Rounding, PairsFitHoweverFineTheStep) {
  for (int64_t run : {7, 10, 70}) {
    Floats steps(rows, 0.01F);
    EXPECT_TRUE(pairsFit(
        roundWeights(weights, shape, steps, {8, run}, feedbackFrom(300), pool).values<int8_t>(),
        run));
    EXPECT_FALSE(pairsFit(roundWeights(weights, shape, steps, {}, {}, pool).values<int8_t>(), run));
  }
}

TEST_F(Rounding, PairsAreGivenUpWhereNeighboursAreAlike) {
  EXPECT_EQ(affordablePairRun(weights, shape, depth), depth);
  for (size_t index = 0; index < values.size(); index += 2)
    values[index + 1] = values[index];
  EXPECT_EQ(affordablePairRun(weights, shape, depth), 0);
}

TEST_F(Rounding, AWidthIsFilledAndNearlyOptimal) {
  // The least mean squared error of a uniform quantizer on a unit Gaussian.
  for (auto [bits, least] : {std::pair(3, 0.0374), {4, 0.0115}, {6, 0.00104}}) {
    Floats steps = chooseSteps(weights, shape, std::nullopt, {bits}, pool);
    Tensor integers = roundWeights(weights, shape, steps, {bits}, {}, pool);
    double squares = 0;
    for (int64_t index = 0; index < integers.size(); ++index)
      squares += square(integers.at<double>(index) * steps[index / depth] - values[index]);
    EXPECT_EQ(widthOf(integers.values<int8_t>()), bits);
    EXPECT_LT(squares / rows / depth, 1.1 * least);
  }
}

TEST_F(Rounding, OnlyARowWithAnOutlierGetsACoarserStep) {
  values[3] = 100;
  Floats steps = chooseSteps(weights, shape, 0.25, {}, pool);
  EXPECT_NEAR(steps[0], 100.0 / 124, 0.05);
  EXPECT_EQ(std::ranges::count(steps, 0.25F), rows - 1);
}

} // namespace
