//===- DataSetTest.cpp - How files split into samples ---------------------===//

#include "itc/Support/DataSet.h"

#include "Testing.h"
#include "itc/Support/NumPy.h"

#include <cmath>

using namespace itc;
using namespace itc::test;
using testing::ElementsAre;

static Tensor floats(const Extents &shape) { return counting(ElementType::F32, shape); }

namespace {
class Data : public InFolder {
protected:
  Path save(const NamedTensors &arrays, const char *name = "data.npz") {
    writeNpz(folder / name, arrays);
    return folder / name;
  }

  const std::vector<TensorSpec> fixed{{"x", ElementType::F32, {2}}, {"y", ElementType::F32, {3}}};
  const std::vector<TensorSpec> batched{{"x", ElementType::F32, {Dim::symbol("batch"), 2}}};
};
} // namespace

TEST_F(Data, AnExtraAxisCountsSamplesAndOtherArraysAreShared) {
  DataFile file(save({{"y", floats({3})}, {"x", floats({4, 2})}}), fixed, 0);
  ASSERT_EQ(file.size(), 4);
  EXPECT_THAT(file[3][0].toVector<int>(), ElementsAre(6, 7));
  EXPECT_TRUE(identical(file[3][1], floats({3})));
  EXPECT_EQ(file.stack(std::vector(4, floats({5}))).shape(), Extents({4, 5}));
}

TEST_F(Data, AMultipleOfAFixedAxisCountsSamples) {
  EXPECT_EQ(DataFile(save({{"x", floats({8})}, {"y", floats({12})}}), fixed, 0).size(), 4);
}

TEST_F(Data, AFreeBatchAxisSplitsOnRequest) {
  Path path = save({{"x", counting(ElementType::I64, {5, 2})}});
  EXPECT_EQ(DataFile(path, batched, 0).size(), 1);
  DataFile file(path, batched, 2);
  ASSERT_EQ(file.size(), 3);
  EXPECT_TRUE(identical(file.stack({file[0][0], file[1][0], file[2][0]}), floats({5, 2})));
}

TEST_F(Data, AFolderIsReadInNameOrder) {
  save({{"x", floats({2, 2})}}, "b.npz");
  sys::writeFile(folder / "a.npy", formatNpy(floats({3, 2})));
  sys::writeFile(folder / "._a.npy", bytesOf("hidden"));
  DataSet data = DataSet::open(folder, Wiring(batched));
  std::vector<int> firstValues;
  data.forEach(
      [&](int64_t, const Stream &stream) { firstValues.push_back(stream.steps[0][0].at<int>(0)); });
  EXPECT_THAT(firstValues, ElementsAre(0, 2, 4, 0, 2));
  EXPECT_EQ(data.spread(2).size(), 2);
}

TEST_F(Data, FailuresNameTheFileAndTheInput) {
  auto opening = [&](const NamedTensors &arrays) {
    return [path = save(arrays), this] { DataSet::open(path, Wiring(fixed)); };
  };
  EXPECT_THAT(opening({{"x", floats({2})}}), failsWith("data.npz: expected the inputs [x, y]"));
  EXPECT_THAT(opening({{"x", floats({4, 2})}, {"y", floats({5, 3})}}),
              failsWith("'x' holds 4 samples, but 'y' holds 5"));
  EXPECT_THAT(opening({{"x", Tensor::floats(std::vector{1.0F, NAN})}, {"y", floats({3})}}),
              failsWith("data.npz: input 'x' holds NaN"));
}

TEST_F(Data, WithStateAFileIsAStreamThatStartsFromZero) {
  std::vector<TensorSpec> inputs{{"sum", ElementType::F32, {Dim::symbol("n"), 2}}, batched[0]};
  Wiring wiring(inputs, std::array{inputs[0]}, std::array<std::string, 1>{"sum=sum"});
  DataSet data = DataSet::open(save({{"x", floats({3, 2})}}), wiring);
  ASSERT_EQ(data.size(), 1);
  Recording sums = data.entries[0].load().record([](const Sample &sample) {
    Tensor next(ElementType::F32, sample[0].shape());
    next.set(1, sample[0].at<float>(1) + sample[1].at<float>(1));
    return std::vector{next};
  });
  ASSERT_EQ(sums.size(), 3);
  EXPECT_THAT(sums.back()[0].toVector<int>(), ElementsAre(0, 1 + 3 + 5));
}
