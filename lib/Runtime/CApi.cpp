//===- CApi.cpp - The C API of ITC's runtime ------------------------------===//

#include "ByteStream.h"
#include "itc/Runtime/Artifact.h"
#include "itc/Support/Error.h"
#include "itc/runtime.h"

#include <array>
#include <cstdio>
#include <deque>

using namespace itc;

static_assert(ITC_FLOAT64 == static_cast<int>(ElementType::F64),
              "the two lists of types must agree");

/// Fixed in size, so that reporting a lack of memory needs none.
static thread_local std::array<char, 2048> lastError;

/// Inlined into several handlers, this makes GCC 16.2 look up `lastError` at the start of their
/// landing pad. That call overwrites the registers that hold the exception.
[[gnu::noinline]] static itc_status report(itc_status status, const char *message) {
  std::snprintf(lastError.data(), lastError.size(), "%s", message);
  return status;
}

/// Runs `body`, and turns any exception into a status and a message.
template <typename Body>
static itc_status guarded(Body body) noexcept {
  try {
    body();
    return ITC_OK;
  } catch (const Error &error) {
    return report(ITC_INVALID, error.what());
  } catch (const std::bad_alloc &) {
    return report(ITC_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception &error) {
    return report(ITC_INTERNAL, error.what());
  }
}

template <typename T>
static T &nonNull(T *pointer, const char *name) {
  if (!pointer)
    fail("the argument '", name, "' is null");
  return *pointer;
}

/// An array argument, which may be null if it is empty.
template <typename T>
static std::span<T> arrayOf(T *pointer, size_t count, const char *name) {
  return {count == 0 ? pointer : &nonNull(pointer, name), count};
}

namespace {
/// Inputs or outputs in C's terms. The names stay in the program.
class SpecList {
public:
  explicit SpecList(std::span<const TensorSpec> source) {
    for (const TensorSpec &spec : source) {
      Extents &shape = shapes.emplace_back();
      std::vector<const char *> &names = dimensions.emplace_back();
      for (const Dim &dim : spec.shape) {
        shape.push_back(dim.constant().value_or(-1));
        names.push_back(texts.emplace_back(dim.str()).c_str());
      }
      specs.push_back({spec.name.c_str(), static_cast<itc_type>(spec.type), shape.size(),
                       shape.data(), names.data()});
    }
  }

  void describe(const itc_spec **first, size_t *count) const {
    std::tie(nonNull(first, "specs"), nonNull(count, "count")) =
        std::pair(specs.data(), specs.size());
  }

private:
  // A deque's elements stay where they are as it grows.
  std::deque<Extents> shapes;
  std::deque<std::string> texts;
  std::deque<std::vector<const char *>> dimensions;
  std::vector<itc_spec> specs;
};

/// Attachments in C's terms, from when they are first asked for.
class AttachmentList {
public:
  explicit AttachmentList(std::vector<Attachment> coded) : coded(std::move(coded)) {}

  void describe(const itc_attachment **first, size_t *count) const {
    std::scoped_lock lock(mutex);
    for (const Attachment &attachment : std::span(coded).subspan(list.size())) {
      const std::string &content = contents.emplace_back(asText(attachment.content()));
      list.push_back({attachment.name.c_str(), content.c_str(), content.size()});
    }
    std::tie(nonNull(first, "attachments"), nonNull(count, "count")) =
        std::pair(list.data(), list.size());
  }

private:
  std::vector<Attachment> coded;
  mutable std::mutex mutex;
  mutable std::deque<std::string> contents;
  mutable std::vector<itc_attachment> list;
};
} // namespace

struct itc_model {
  std::shared_ptr<const Executable> executable;
  AttachmentList attachments;
  SpecList inputs{executable->program().entryPoints.front().inputs};
  SpecList outputs{executable->program().entryPoints.front().outputs};
};

struct itc_context {
  std::shared_ptr<const Executable> executable;
  Context context{*executable};
  std::vector<Tensor> results;
};

static void load(const Artifact &artifact, int threads, itc_model **model, const Path &cache = {}) {
  itc_model *&result = nonNull(model, "model");
  result = new itc_model{artifact.load(threads, cache), AttachmentList(artifact.attachments())};
}

static Tensor borrow(const itc_tensor &input) {
  if (static_cast<unsigned>(input.type) > ITC_FLOAT64)
    fail("an input has the unknown type ", static_cast<int>(input.type));
  std::span<const int64_t> shape = arrayOf(input.shape, input.rank, "shape");
  Tensor tensor(static_cast<ElementType>(input.type), {shape.begin(), shape.end()}, input.data);
  arrayOf(tensor.data(), tensor.size(), "data");
  return tensor;
}

static void run(itc_context &self, std::span<const itc_tensor> inputs,
                std::span<const itc_buffer> buffers, std::span<itc_tensor> outputs) {
  if (size_t count = self.executable->program().entryPoints.front().outputs.size();
      count != outputs.size())
    fail("expected room for ", count, " outputs, but found ", outputs.size());
  std::vector<Tensor> tensors;
  std::ranges::transform(inputs, std::back_inserter(tensors), borrow);
  std::vector<std::span<std::byte>> places;
  std::ranges::transform(buffers, std::back_inserter(places), [](const itc_buffer &buffer) {
    return std::span(static_cast<std::byte *>(buffer.data), buffer.data ? buffer.bytes : 0);
  });
  self.results = self.context.runInto(tensors, places);
  std::ranges::transform(self.results, outputs.begin(), [](const Tensor &result) {
    return itc_tensor{static_cast<itc_type>(result.type()), result.shape().size(),
                      result.shape().data(), result.data()};
  });
}

// NOLINTBEGIN(readability-identifier-naming): the names are those of the C header.

const char *itc_last_error() { return lastError.data(); }

itc_status itc_model_load(const char *path, int threads, itc_model **model) {
  return guarded([&] { load(Artifact::open(&nonNull(path, "path")), threads, model); });
}

itc_status itc_model_load_memory(const void *data, size_t bytes, int threads, itc_model **model) {
  return guarded([&] {
    load(Artifact::parse(arrayOf(static_cast<const std::byte *>(data), bytes, "data")), threads,
         model);
  });
}

itc_status itc_model_load_cached(const char *path, const char *cache, int threads,
                                 itc_model **model) {
  return guarded([&] {
    load(Artifact::open(&nonNull(path, "path")), threads, model, &nonNull(cache, "cache"));
  });
}

void itc_model_free(itc_model *model) { delete model; }

itc_status itc_model_inputs(const itc_model *model, const itc_spec **specs, size_t *count) {
  return guarded([&] { nonNull(model, "model").inputs.describe(specs, count); });
}

itc_status itc_model_outputs(const itc_model *model, const itc_spec **specs, size_t *count) {
  return guarded([&] { nonNull(model, "model").outputs.describe(specs, count); });
}

itc_status itc_model_attachments(const itc_model *model, const itc_attachment **attachments,
                                 size_t *count) {
  return guarded([&] { nonNull(model, "model").attachments.describe(attachments, count); });
}

itc_status itc_context_create(const itc_model *model, itc_context **context) {
  return guarded([&] {
    itc_context *&result = nonNull(context, "context");
    result = new itc_context{nonNull(model, "model").executable};
  });
}

itc_status itc_context_limit_scratch(itc_context *context, size_t bytes) {
  return guarded([&] { nonNull(context, "context").context.scratch.limit = bytes; });
}

void itc_context_free(itc_context *context) { delete context; }

itc_status itc_run(itc_context *context, const itc_tensor *inputs, size_t input_count,
                   itc_tensor *outputs, size_t output_count) {
  return itc_run_into(context, inputs, input_count, nullptr, outputs, output_count);
}

itc_status itc_run_into(itc_context *context, const itc_tensor *inputs, size_t input_count,
                        const itc_buffer *buffers, itc_tensor *outputs, size_t output_count) {
  return guarded([&] {
    run(nonNull(context, "context"), arrayOf(inputs, input_count, "inputs"),
        {buffers, buffers ? output_count : 0}, arrayOf(outputs, output_count, "outputs"));
  });
}

// NOLINTEND(readability-identifier-naming)
