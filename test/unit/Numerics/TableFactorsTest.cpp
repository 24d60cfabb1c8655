//===- TableFactorsTest.cpp - Shared parts are found, and nothing is lost -===//

#include "itc/Numerics/TableFactors.h"

#include <gtest/gtest.h>

using namespace itc;

TEST(TableFactors, TheMeanAndTwoDirectionsLeaveOnlyNoise) {
  constexpr int64_t rows = 3000, columns = 40;
  Random random(0);
  ThreadPool pool(2);
  Floats values(rows * columns);
  std::ranges::generate(values, [&] { return random.normal(); });
  EXPECT_FALSE(factorTable({values, rows}, pool));

  for (int64_t row = 0; row < rows; ++row) {
    std::array shared{random.normal(), 2 * random.normal()};
    for (int64_t column = 0; column < columns; ++column)
      values[row * columns + column] += 5 + shared[column % 2];
  }
  TableFactors factors = factorTable({values, rows}, pool).value_or(TableFactors());
  ASSERT_EQ(factors.basis.shape(), Extents({2, columns}));
  EXPECT_NEAR(rootMeanSquare(factors.residual.values<float>()), 1, 0.02);
  for (int64_t index = 0; index < rows * columns; ++index) {
    auto [row, column] = std::div(index, columns);
    float sum = factors.mean[column] + factors.residual.at<float>(index);
    for (int64_t k = 0; k < 2; ++k)
      sum += factors.coefficients.at<float>(2 * row + k) *
             factors.basis.at<float>(k * columns + column);
    ASSERT_NEAR(sum, values[index], 1e-5);
  }
}
