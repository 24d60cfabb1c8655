//===- RowUseTest.cpp - Predicting the lookups of a table -----------------===//

#include "itc/Numerics/RowUse.h"

#include <gtest/gtest.h>

#include <numeric>

using namespace itc;

TEST(RowUse, UnseenRowsAreLikelierNearRowsThatWereSeenOnce) {
  std::vector<double> counts(3200);
  counts[0] = 50;
  std::fill_n(&counts[100], 50, 1);
  std::vector<double> shares = predictRowUse(counts);
  EXPECT_NEAR(std::reduce(shares.begin(), shares.end()), 1, 1e-9);
  EXPECT_NEAR(shares[0], 0.25, 0.001);
  EXPECT_GT(shares[199], 10 * shares[3000]);
  EXPECT_GT(shares[3000], 0.2 / 3200);
}

TEST(RowUse, WithoutCountsAllRowsAreAlike) {
  for (double share : predictRowUse(std::vector<double>(45)))
    EXPECT_NEAR(share, 1.0 / 45, 1e-12);
}
