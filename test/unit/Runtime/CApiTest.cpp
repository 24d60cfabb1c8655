//===- CApiTest.cpp - The shared library ----------------------------------===//

#include "../Support/Testing.h"
#include "ScaleModel.h"
#include "itc/Runtime/Artifact.h"
#include "itc/runtime.h"

#include <thread>

using namespace itc;
using namespace itc::test;
using testing::ElementsAre;
using testing::HasSubstr;

extern "C" itc_status runFromC(const char *path, float x, float *y);

/// The message of a call that must be refused.
static std::string refusal(itc_status status) {
  EXPECT_EQ(status, ITC_INVALID);
  return itc_last_error();
}

namespace {
class CApi : public InFolder {
protected:
  void SetUp() override {
    Bytes artifact = scaleArtifact();
    ASSERT_EQ(itc_model_load_memory(artifact.data(), artifact.size(), 2, &model), ITC_OK);
    ASSERT_EQ(itc_context_create(model, &context), ITC_OK);
  }

  ~CApi() override {
    itc_context_free(context);
    itc_model_free(model);
  }

  std::vector<float> result() const {
    const auto *y = static_cast<const float *>(output.data);
    return {y, y + output.shape[0]};
  }

  itc_model *model = nullptr;
  itc_context *context = nullptr;
  std::array<float, 2> x{1, 2};
  int64_t length = 2;
  itc_tensor input{ITC_FLOAT32, 1, &length, x.data()};
  itc_tensor output{};
};
} // namespace

TEST_F(CApi, WorksFromC) {
  Path path = folder / "model.itc";
  float y = 0;
  EXPECT_THAT(refusal(runFromC(path.c_str(), 4, &y)), HasSubstr("model.itc"));
  sys::writeFile(path, scaleArtifact());
  EXPECT_EQ(runFromC(path.c_str(), 4, &y), ITC_OK);
  EXPECT_EQ(y, 9);
}

TEST_F(CApi, DescribesTheModel) {
  const itc_spec *specs = nullptr;
  size_t count = 0;
  ASSERT_EQ(itc_model_inputs(model, &specs, &count), ITC_OK);
  ASSERT_EQ(count, 1U);
  EXPECT_THAT(*specs, testing::FieldsAre(testing::StrEq("x"), ITC_FLOAT32, 1U, testing::Pointee(-1),
                                         testing::Pointee(testing::StrEq("n"))));
  ASSERT_EQ(itc_model_outputs(model, &specs, &count), ITC_OK);
  EXPECT_STREQ(specs->name, "y");
}

TEST_F(CApi, AnOutputCanBeTheNextInputAfterTheModelIsFreed) {
  itc_model_free(std::exchange(model, nullptr));
  ASSERT_EQ(itc_run(context, &input, 1, &output, 1), ITC_OK);
  ASSERT_EQ(itc_run(context, &output, 1, &output, 1), ITC_OK);
  EXPECT_THAT(result(), ElementsAre(7, 11));
}

TEST_F(CApi, FillsBuffersOfAnyAlignment) {
  alignas(64) std::array<float, 32> memory{};
  for (size_t offset : {0, 5}) {
    itc_buffer buffer{&memory[offset], (memory.size() - offset) * sizeof(float)};
    ASSERT_EQ(itc_run_into(context, &input, 1, &buffer, &output, 1), ITC_OK);
    EXPECT_EQ(output.data, buffer.data);
    EXPECT_THAT(result(), ElementsAre(3, 5));
  }
  itc_buffer small{memory.data(), 7};
  EXPECT_THAT(refusal(itc_run_into(context, &input, 1, &small, &output, 1)),
              HasSubstr("needs 8 bytes"));
}

TEST_F(CApi, GivesAttachmentsFromAModelWithCachedWeights) {
  Bytes plain = scaleArtifact();
  Artifact artifact = Artifact::parse(plain);
  std::array constants{encodeConstant(artifact.constant(0)), encodeConstant(artifact.constant(1))};
  std::array files{Attachment::of("vocab.txt", bytesOf("a\nb"))};
  Path path = folder / "model.itc";
  sys::writeFile(path, formatArtifact(artifact.program(), constants, "{}", files));
  itc_context_free(std::exchange(context, nullptr));
  for (int load = 0; load < 2; ++load) {
    itc_model_free(std::exchange(model, nullptr));
    ASSERT_EQ(itc_model_load_cached(path.c_str(), (folder / "cache").c_str(), 1, &model), ITC_OK);
  }
  const itc_attachment *attachments = nullptr;
  size_t count = 0;
  ASSERT_EQ(itc_model_attachments(model, &attachments, &count), ITC_OK);
  ASSERT_EQ(count, 1U);
  EXPECT_STREQ(attachments->name, "vocab.txt");
  EXPECT_STREQ(static_cast<const char *>(attachments->data), "a\nb");
  ASSERT_EQ(itc_context_create(model, &context), ITC_OK);
  ASSERT_EQ(itc_run(context, &input, 1, &output, 1), ITC_OK);
  EXPECT_THAT(result(), ElementsAre(3, 5));
}

TEST_F(CApi, RefusesACallOverTheLimitOnScratchMemory) {
  ASSERT_EQ(itc_context_limit_scratch(context, 16), ITC_OK);
  EXPECT_THAT(refusal(itc_run(context, &input, 1, &output, 1)), HasSubstr("the limit is 16"));
  ASSERT_EQ(itc_context_limit_scratch(context, 4096), ITC_OK);
  EXPECT_EQ(itc_run(context, &input, 1, &output, 1), ITC_OK);
}

TEST_F(CApi, RefusesBadArguments) {
  EXPECT_THAT(refusal(itc_model_load(nullptr, 0, &model)), HasSubstr("'path' is null"));
  EXPECT_THAT(refusal(itc_model_load_memory("junk", 4, 0, &model)),
              HasSubstr("not an ITC artifact"));
  EXPECT_THAT(refusal(itc_context_create(nullptr, &context)), HasSubstr("'model' is null"));
  EXPECT_THAT(refusal(itc_run(context, nullptr, 0, &output, 1)), HasSubstr("expected 1 inputs"));
  EXPECT_THAT(refusal(itc_run(context, &input, 1, &output, 0)), HasSubstr("room for 1 outputs"));
}

TEST_F(CApi, RefusesBadInputs) {
  auto messageFor = [&](itc_tensor bad) { return refusal(itc_run(context, &bad, 1, &output, 1)); };
  EXPECT_THAT(messageFor({ITC_INT32, 1, &length, x.data()}), HasSubstr("found int32[2]"));
  EXPECT_THAT(messageFor({static_cast<itc_type>(15), 1, &length, x.data()}),
              HasSubstr("unknown type 15"));
  EXPECT_THAT(messageFor({ITC_FLOAT32, 1, &length, nullptr}), HasSubstr("'data' is null"));
  x[0] = -1;
  EXPECT_EQ(messageFor(input), "x[0] is -1");
  length = -1;
  EXPECT_THAT(messageFor(input), HasSubstr("shape [-1]"));
}

TEST_F(CApi, EachThreadHasItsOwnLastError) {
  EXPECT_NE(refusal(itc_run(nullptr, &input, 1, &output, 1)), "");
  std::jthread other([] { EXPECT_STREQ(itc_last_error(), ""); });
}
