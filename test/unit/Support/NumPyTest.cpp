//===- NumPyTest.cpp - .npy and .npz files --------------------------------===//

#include "itc/Support/NumPy.h"

#include "Testing.h"

using namespace itc;
using namespace itc::test;
using namespace std::string_literals;
using testing::ElementsAre;

/// Parses a file of version 1 with this header and these elements.
static Tensor parseWith(const std::string &header, const std::string &elements) {
  return parseNpy(
      bytesOf(cat("\x93NUMPY\1", '\0', static_cast<char>(header.size()), '\0', header, elements)));
}

TEST(Npy, RoundTripsEveryTypeAndRank) {
  for (int type = 0; type <= static_cast<int>(ElementType::F64); ++type)
    for (const Extents &shape : {Extents{}, Extents{4}, Extents{2, 0}, Extents{2, 3, 4}}) {
      Tensor array = counting(static_cast<ElementType>(type), shape);
      EXPECT_TRUE(identical(parseNpy(formatNpy(array)), array)) << array.type() << bracketed(shape);
    }
}

TEST(Npy, ReadsBigEndianColumnMajorArrays) {
  Tensor array = parseWith("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }",
                           "\0\1\0\4\0\2\0\5\0\3\1\0"s);
  EXPECT_EQ(array.shape(), Extents({2, 3}));
  EXPECT_THAT(array.toVector<int>(), ElementsAre(1, 2, 3, 4, 5, 256));
}

TEST(Npy, RefusesObjects) {
  EXPECT_THAT([] { parseWith("{'descr': '|O', 'fortran_order': False, 'shape': (1,)}", ""); },
              failsWith("Python objects"));
}

TEST(Npy, RefusesEveryTruncation) {
  Bytes file = formatNpy(counting(ElementType::F32, {2, 2}));
  for (size_t size = 0; size < file.size(); ++size)
    EXPECT_THROW(parseNpy(std::span(file).first(size)), Error) << size;
}

using Npz = InFolder;

TEST_F(Npz, KeepsNamesAndOrder) {
  NamedTensors arrays{{"z/0", counting(ElementType::F32, {200, 200})},
                      {"a", counting(ElementType::I64, {})}};
  writeNpz(folder / "arrays.npz", arrays);
  EXPECT_TRUE(std::ranges::equal(
      readNpz(folder / "arrays.npz"), arrays, [](const auto &lhs, const auto &rhs) {
        return lhs.first == rhs.first && identical(lhs.second, rhs.second);
      }));
}

TEST_F(Npz, RefusesOtherFiles) {
  sys::writeFile(folder / "text.npz", bytesOf("not an archive"));
  EXPECT_THAT([&] { readNpz(folder / "text.npz"); }, failsWith("cannot open it as a .npz file"));
}

TEST(Npy, TakesAnyByteButZeroAsTrue) {
  Bytes file = formatNpy(Tensor(ElementType::Bool, {2}));
  file.back() = std::byte{50};
  EXPECT_THAT(parseNpy(file).bytes(), testing::ElementsAre(std::byte{0}, std::byte{1}));
}
