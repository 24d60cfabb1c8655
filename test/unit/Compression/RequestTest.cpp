//===- RequestTest.cpp - Budgets as people type them ----------------------===//

#include "itc/Compression/Request.h"

#include "itc/Support/Error.h"
#include "itc/Support/Signature.h"

#include <gtest/gtest.h>

using namespace itc;

static std::optional<int64_t> bytesOf(const char *size) {
  return Request{.maxSize = size}.maxBytes();
}

TEST(Request, ReadsSizes) {
  EXPECT_EQ(bytesOf(""), std::nullopt);
  EXPECT_EQ(bytesOf("1234"), 1234);
  EXPECT_EQ(bytesOf("33.98MB"), 33980000);
  EXPECT_EQ(bytesOf("1.5 kb"), 1500);
  EXPECT_EQ(bytesOf("2MiB"), 2 << 20);
  EXPECT_EQ(bytesOf("3GiB"), int64_t(3) << 30);
  for (const char *bad : {"MB", "-1MB", "0", "1,5MB", "20 megabytes", "1.2.3"})
    EXPECT_THROW(bytesOf(bad), Error) << bad;
}

TEST(Request, RefusesWhatCannotBeMeant) {
  EXPECT_NO_THROW(Request{.bits = 16}.check());
  EXPECT_THROW(Request{.bits = 7}.check(), Error);
  EXPECT_THROW(Request{.ratio = -2}.check(), Error);
  EXPECT_THROW((Request{.ratio = 8, .bits = 4}.check()), Error);
  EXPECT_THROW(Request{.prefer = "size"}.check(), Error);
}

TEST(Request, ANameMayHoldAnEqualsSign) {
  EXPECT_EQ(splitAssignment("a=b=4"), std::pair(std::string("a=b"), std::string("4")));
  EXPECT_EQ(splitAssignment("kl"), std::pair(std::string(), std::string("kl")));
}
