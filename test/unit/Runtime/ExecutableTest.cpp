//===- ExecutableTest.cpp - Loading and calling ---------------------------===//

#include "../Support/Testing.h"
#include "ScaleModel.h"
#include "itc/Runtime/Artifact.h"

#include <cfenv>
#include <thread>

using namespace itc;
using namespace itc::test;
using testing::Each;
using testing::ElementsAre;

namespace {
class Calls : public testing::Test {
protected:
  std::vector<float> run(const std::vector<float> &x, const Context::TapHandler &onTap = {}) {
    return context.run(std::array{Tensor::floats(x)}, onTap)[0].toVector<float>();
  }

  std::unique_ptr<Executable> executable = Artifact::parse(scaleArtifact()).load(2);
  Context context{*executable};
};

/// Offers an image for each list of features, under a value of `ITC_ISA`.
class ImageChoice : public testing::Test {
protected:
  ~ImageChoice() override { unsetenv("ITC_ISA"); }

  /// The index of the chosen image.
  static int choose(const char *cap, const std::vector<std::vector<std::string>> &needs) {
    Program program = scaleProgram();
    program.images.assign(needs.size(), Image(program.images[0]));
    for (size_t index = 0; index < needs.size(); ++index) {
      program.images[index].target = std::to_string(index);
      program.images[index].features = needs[index];
    }
    setenv("ITC_ISA", cap, /*overwrite=*/1);
    return std::stoi(Artifact::parse(scaleArtifact(program)).load(1)->image().target);
  }
};
} // namespace

TEST_F(Calls, ServeEveryLength) {
  for (size_t length : {3, 0, 300000, 1})
    EXPECT_EQ(run(std::vector<float>(length, 3)), std::vector<float>(length, 7));
}

TEST_F(Calls, CheckTheirArguments) {
  EXPECT_THAT([&] { context.run(std::array{Tensor(ElementType::F32, {1, 1})}); },
              failsWith("expected float32[n], but found float32[1, 1]"));
  EXPECT_THAT([&] { context.run({}, {}, 1); }, failsWith("entry point below 1"));
}

TEST_F(Calls, ReportTheCodesFailureAndRecover) {
  EXPECT_THAT([&] { run({1, -5}); }, failsWith("x[1] is -5"));
  EXPECT_THAT(run({1}), ElementsAre(3));
}

TEST_F(Calls, LetATapChangeValuesOrThrow) {
  EXPECT_THAT(run({1, 2}, [](int64_t, const Tensor &value) { value.set(0, 9); }),
              ElementsAre(9, 5));
  EXPECT_THAT([&] { run({1}, [](int64_t tap, const Tensor &) { fail("tap ", tap); }); },
              failsWith("tap 0"));
}

TEST_F(Calls, SeeReplacedConstants) {
  executable->replaceConstant(0, Tensor::floats(std::array{10}));
  executable->replaceConstant(1, Tensor::floats(std::array{5}));
  EXPECT_THAT(run({1, 2}), ElementsAre(15, 25));
}

TEST_F(Calls, FlushSubnormals) {
  executable->replaceConstant(1, Tensor::floats(std::array{0}));
  EXPECT_THAT(run(std::vector(64, std::numeric_limits<float>::denorm_min())), Each(0));
}

TEST_F(Calls, RoundToNearestAndRestoreTheCallersMode) {
  Context own(*executable);
  std::array inputs{Tensor::floats(std::array{1e-12F})};
  std::fesetround(FE_UPWARD);
  Tensor result = own.run(inputs)[0];
  int mode = std::fegetround();
  volatile float least = std::numeric_limits<float>::min(), subnormal = least / 2;
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(result.at<float>(0), 1);
  EXPECT_EQ(mode, FE_UPWARD);
  EXPECT_GT(subnormal, 0);
}

TEST_F(Calls, ShareAnExecutableAmongThreads) {
  auto call = [&](int64_t length) {
    Context own(*executable);
    std::array inputs{counting(ElementType::F32, {length})};
    for (int turn = 0; turn < 500; ++turn)
      ASSERT_EQ(own.run(inputs)[0].at<int64_t>(length - 1), 2 * length - 1);
  };
  std::jthread first(call, 10), second(call, 100), third(call, 1000);
}

TEST(Executable, NeverWritesToALargeConstantThatItKeeps) {
  const Tensor large = counting(ElementType::F32, {2'000'000});
  Executable executable(scaleProgram(), [&](int64_t) { return Tensor(large); }, 1);
  executable.replaceConstant(1, Tensor::floats(std::vector(large.size(), 4)));
  EXPECT_EQ(Context(executable).run(std::array{Tensor(ElementType::F32, {1})})[0].at<float>(0), 4);
  EXPECT_EQ(large.at<float>(0), 0);
}

TEST_F(ImageChoice, TakesTheFirstThatRuns) {
  EXPECT_EQ(choose("", {{"avx2", "unheard-of"}, {"avx2"}, {}}), 1);
  EXPECT_THAT([] { choose("", {{"avx2", "unheard-of"}}); }, failsWith("needs unheard-of"));
}

TEST_F(ImageChoice, ObeysTheCap) {
  EXPECT_EQ(choose("avx2", {{"avx512f"}, {"avx2"}}), 1);
  EXPECT_EQ(choose("avx512-vnni", {{"avx512f"}, {"avx2"}}), sys::hasCpuFeature("avx512f") ? 0 : 1);
  EXPECT_THAT([] { choose("avx2", {{"avx512f"}}); }, failsWith("under ITC_ISA=avx2"));
  EXPECT_THAT([] { choose("sse", {{"avx2"}}); }, failsWith("but found 'sse'"));
}
