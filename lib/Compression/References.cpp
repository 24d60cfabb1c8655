//===- References.cpp - The float model's outputs on held-out samples -----===//

#include "References.h"

#include "itc/Support/Error.h"
#include "itc/Support/Progress.h"

using namespace itc;

static constexpr size_t mostKeptBytes = size_t(128) << 20;
/// What a tensor takes beside its elements, roughly.
static constexpr size_t tensorBytes = 256;

References::References(std::unique_ptr<Executable> floatModel, DataSet samples)
    : model(std::move(floatModel)), data(std::move(samples)) {
  size_t bytes = 0;
  {
    Context context(*model);
    for (const DataSet::Entry &entry : data.entries) {
      if (bytes > mostKeptBytes)
        return;
      Stream stream = entry.load();
      kept.push_back(inContext(entry.source, [&] { return stream.record(std::ref(context)); }));
      for (const std::vector<Tensor> &outputs : kept.back())
        for (const Tensor &output : outputs)
          bytes += output.bytes().size() + tensorBytes;
    }
  }
  model.reset();
}

void References::compare(const Executable &candidate, Judge &judge) const {
  Context context(candidate);
  std::optional<Context> floatContext;
  if (model)
    floatContext.emplace(*model);
  Progress progress("measuring the error", data.size());
  data.forEach([&](int64_t index, const Stream &stream) {
    bool isKept = index < std::ssize(kept) || !floatContext;
    judge.add(stream, isKept ? kept[index] : stream.record(std::ref(*floatContext)),
              std::ref(context));
    progress.advance();
  });
}
