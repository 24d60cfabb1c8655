//===- OutputTest.cpp - What reaches the disk and the terminal ------------===//

#include "Testing.h"
#include "itc/Support/PendingOutput.h"
#include "itc/Support/Progress.h"

using namespace itc;
using namespace itc::test;
namespace fs = std::filesystem;

static int64_t entriesIn(const Path &folder) {
  return std::distance(fs::directory_iterator(folder), {});
}

using Output = InFolder;

TEST_F(Output, AnAbandonedDraftChangesNothing) {
  writeAtomically(folder / "file", bytesOf("old"));
  {
    PendingOutput output(folder / "file");
    sys::writeFile(output.path(), bytesOf("newer"));
  }
  EXPECT_EQ(fs::file_size(folder / "file"), 3U);
  EXPECT_EQ(entriesIn(folder), 1);
}

TEST_F(Output, ACommittedFileReplacesTheOldOne) {
  writeAtomically(folder / "file", bytesOf("old"));
  writeAtomically(folder / "file", bytesOf("newer"));
  EXPECT_EQ(fs::file_size(folder / "file"), 5U);
  EXPECT_EQ(entriesIn(folder), 1);
}

TEST_F(Output, ACommittedFolderJoinsTheOldOne) {
  for (const char *name : {"first", "second"}) {
    PendingOutput output(folder / "results/");
    fs::create_directory(output.path());
    sys::writeFile(output.path() / name, {});
    output.commit();
  }
  EXPECT_EQ(entriesIn(folder / "results"), 2);
  EXPECT_EQ(entriesIn(folder), 1);
}

TEST_F(Output, AMissingFolderFailsAtOnce) {
  EXPECT_THAT([&] { PendingOutput output(folder / "missing" / "file"); },
              failsWith("there is no folder"));
}

TEST(Printable, EscapesControlsAndKeepsOtherText) {
  EXPECT_EQ(printable("a\033[2J\n\x7F"), R"(a\x1b[2J\x0a\x7f)");
  EXPECT_EQ(printable("\xC2\x9B"), R"(\x9b)");
  EXPECT_EQ(printable("größe ±層"), "größe ±層");
}
