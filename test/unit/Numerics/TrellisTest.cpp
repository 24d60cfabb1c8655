//===- TrellisTest.cpp - Rounding on the trellis, and what it saves -------===//

#include "itc/Numerics/Pairs.h"
#include "itc/Numerics/Rounding.h"
#include "itc/Runtime/Artifact.h"

#include <gtest/gtest.h>

using namespace itc;

namespace {
class Trellis : public testing::Test {
protected:
  static constexpr int64_t rows = 300, depth = 500;

  Trellis() {
    std::ranges::generate(values, [&] { return random.normal(); });
  }

  struct Result {
    Tensor integers;
    double error, bits;
  };

  Result round(double step, bool usesTrellis, IntegerRange range = {}) {
    Floats steps = chooseSteps(weights, shape, step, range, pool);
    std::vector<uint8_t> chosen;
    if (usesTrellis)
      chosen = chooseTrellisRows(weights, shape, steps, range, pool);
    Tensor integers = roundWeights(weights, shape, steps, range, {}, pool, chosen);
    double squares = 0;
    for (int64_t index = 0; index < integers.size(); ++index)
      squares += square(integers.at<double>(index) * steps[index / depth] - values[index]);
    Bytes coded = encodeConstant(integers);
    EXPECT_TRUE(std::ranges::equal(decodeConstant(coded).bytes(), integers.bytes()));
    return {integers, squares / (rows * depth),
            8.0 * static_cast<double>(coded.size()) / (rows * depth)};
  }

  Random random{0};
  ThreadPool pool{2};
  Floats values = Floats(rows * depth);
  WeightMatrix weights{values, rows};
  StepShape shape = StepShape::uniform(weights);
};
} // namespace

TEST_F(Trellis, TheSameErrorTakesFewerBits) {
  for (double step : {1.0, 0.5, 0.125}) {
    Result plain = round(step, false), onTrellis = round(step, true);
    EXPECT_NEAR(onTrellis.error / plain.error, 1, 0.02);
    EXPECT_NEAR(plain.bits - onTrellis.bits, 0.16, 0.025) << step;
  }
}

TEST_F(Trellis, RowsOfZerosAndRowsThatAreTooWideStayOff) {
  for (int64_t row = 0; row < rows; row += 10) {
    std::fill_n(&values[(row + 1) * depth], depth, 0);
    values[(row + 4) * depth] = 50;
  }
  Result plain = round(0.5, false), mixed = round(0.5, true);
  EXPECT_NEAR(plain.bits - mixed.bits, 0.8 * 0.16, 0.03);
  EXPECT_EQ(mixed.integers.rows(11, 1).toVector<int>(), std::vector<int>(depth));
  EXPECT_EQ(mixed.integers.at<int>(4 * depth), 100);
}

TEST_F(Trellis, PairsStillFit) {
  for (double step : {0.05, 0.06, 0.07, 0.08})
    EXPECT_TRUE(pairsFit(round(step, true, {.pairRun = depth}).integers.values<int8_t>(), depth));
}
