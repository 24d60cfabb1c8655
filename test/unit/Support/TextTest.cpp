//===- TextTest.cpp - Lists of ids, as people save them -------------------===//

#include "itc/Support/Text.h"

#include "Testing.h"

using namespace itc;
using namespace itc::test;
using namespace std::string_view_literals;

namespace {
class Ids : public InFolder {
protected:
  std::vector<int64_t> read(std::string_view text) {
    sys::writeFile(folder / "ids.txt", bytesOf(text));
    return readIds(folder / "ids.txt");
  }
};
} // namespace

TEST_F(Ids, EverySpellingGivesTheSameList) {
  for (std::string_view text :
       {"3\n12\n"sv, "12\r\n3\r\n\r\n3"sv, "3, 12,"sv, " 3 12"sv, "[3,\n 12]"sv, "\"3\";\"12\""sv,
        "3.0e+00\n1.2e+01"sv, "\xEF\xBB\xBF 3\r12"sv, "\xFF\xFE\x33\0\n\0\x31\0\x32\0"sv})
    EXPECT_THAT(read(text), testing::ElementsAre(3, 12)) << text;
}

TEST_F(Ids, AnythingElseIsNamedWithItsLine) {
  EXPECT_THAT([&] { read("1\nhello"); }, failsWith("line 2: expected an id, but found 'hello'"));
  EXPECT_THAT([&] { read("-1"); }, failsWith("'-1'"));
  EXPECT_THAT([&] { read("1.5"); }, failsWith("'1.5'"));
  EXPECT_THAT([&] { read("[]"); }, failsWith("found none"));
}
