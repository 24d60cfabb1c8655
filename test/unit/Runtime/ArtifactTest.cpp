//===- ArtifactTest.cpp - The container -----------------------------------===//

#include "itc/Runtime/Artifact.h"

#include "../Support/Testing.h"
#include "ScaleModel.h"

#include <xxhash.h>

using namespace itc;
using namespace itc::test;

/// The artifact with one more section, which is empty and of an unknown kind.
static Bytes withUnknownSection(bool required) {
  Bytes bytes = scaleArtifact();
  bytes.resize(bytes.size() - sizeof(uint64_t));
  bytes.insert(bytes.end(), {std::byte{200}, static_cast<std::byte>(required), std::byte{0}});
  uint64_t checksum = XXH3_64bits(bytes.data(), bytes.size());
  std::ranges::copy(std::as_bytes(std::span(&checksum, 1)), std::back_inserter(bytes));
  return bytes;
}

TEST(Artifact, KeepsTheProgramAndTheReport) {
  Bytes bytes = scaleArtifact();
  Artifact artifact = Artifact::parse(bytes);
  EXPECT_EQ(scaleArtifact(artifact.program()), bytes);
  EXPECT_EQ(artifact.report(), R"({"ratio": 1})");
  EXPECT_EQ(artifact.fileBytes(), std::ssize(bytes));
}

TEST(Artifact, KeepsAnOutputsFormulaAsText) {
  Program program = scaleProgram();
  program.entryPoints[0].outputs[0].shape = {Dim::symbol("n") * 2 + 1, 0, 3};
  Bytes bytes = scaleArtifact(program);
  EXPECT_EQ(bracketed(Artifact::parse(bytes).program().entryPoints[0].outputs[0].shape),
            "[2 * n + 1, 0, 3]");
}

TEST(Artifact, RefusesEveryChangedByteAndEveryTruncation) {
  const Bytes bytes = scaleArtifact();
  for (size_t at = 0; at < bytes.size(); ++at) {
    Bytes damaged = bytes;
    damaged[at] ^= std::byte{0x10};
    EXPECT_THROW(Artifact::parse(damaged), Error) << at;
    EXPECT_THROW(Artifact::parse(std::span(bytes).first(at)), Error) << at;
  }
}

TEST(Artifact, NamesANewerVersion) {
  Bytes bytes = scaleArtifact();
  bytes[8] = std::byte{2};
  EXPECT_THAT([&] { Artifact::parse(bytes); }, failsWith("format version 2"));
}

TEST(Artifact, SkipsOnlySkippableSections) {
  EXPECT_NO_THROW(Artifact::parse(withUnknownSection(false)));
  EXPECT_THAT([] { Artifact::parse(withUnknownSection(true)); }, failsWith("sections of kind 200"));
}

TEST(Artifact, RefusesAMissingConstant) {
  EXPECT_THAT([] { Artifact::parse(formatArtifact(scaleProgram(), {}, "")); },
              failsWith("a constant is missing"));
}

using ArtifactFile = InFolder;

TEST_F(ArtifactFile, FailuresNameTheFile) {
  auto open = [&] { Artifact::open(folder / "model.itc"); };
  EXPECT_THAT(open, failsWith("model.itc: No such file"));
  sys::writeFile(folder / "model.itc", bytesOf("some other file"));
  EXPECT_THAT(open, failsWith("model.itc: not an ITC artifact"));
}
