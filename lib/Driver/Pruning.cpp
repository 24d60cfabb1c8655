//===- Pruning.cpp - What pruning a vocabulary costs on real data ---------===//

#include "Pruning.h"

#include "itc/Compression/Judge.h"
#include "itc/Compression/Samples.h"
#include "itc/Dialect/HIR/IR/HIROps.h"
#include "itc/Dialect/HIR/IR/Model.h"
#include "itc/Support/Progress.h"
#include "itc/Support/Text.h"

using namespace itc;
using namespace mlir;

Json itc::measurePruning(const Path &file, const ImportedModel &pruned, const Request &request,
                         Specialization specialization) {
  std::vector<int64_t> kept = readIds(specialization.keepTokens);
  Json report{{"kept_tokens", kept.size()}};
  if (request.calibration.empty())
    return report;

  DataSet data = openData(*pruned.module, request.calibration, request.state);
  specialization.keepTokens.clear();
  std::unique_ptr<Executable> whole = ImportedModel(file, specialization).load(request.threads);
  std::unique_ptr<Executable> part = pruned.load(request.threads);
  Context wholeContext(*whole), partContext(*part);
  func::FuncOp function = hir::getMainFunction(*pruned.module);

  std::map<int64_t, int64_t> dropped;
  int64_t tokens = 0;
  auto countAndRun = [&](const Sample &sample) {
    for (auto [position, input] : llvm::enumerate(sample)) {
      if (!function.getArgAttr(position, hir::HIRDialect::tokensAttrName))
        continue;
      tokens += input.size();
      for (int64_t token : input.toVector<int64_t>())
        if (token != specialization.unknownToken && !std::ranges::binary_search(kept, token))
          ++dropped[token];
    }
    return partContext(sample);
  };
  Judge judge(*pruned.module, request);
  Progress progress("measuring pruning", data.size());
  data.forEach([&](int64_t, const Stream &stream) {
    judge.add(stream, stream.record(std::ref(wholeContext)), countAndRun);
    progress.advance();
  });

  auto byCount = llvm::to_vector_of<std::pair<int64_t, int64_t>>(dropped);
  std::ranges::sort(byCount, {},
                    [](const auto &entry) { return std::pair(-entry.second, entry.first); });
  report["dropped_tokens"] = Json::array();
  for (auto [token, count] : byCount)
    report["dropped_tokens"].push_back({{"id", token}, {"count", count}});
  report["dropped_share"] = static_cast<double>(llvm::sum_of(llvm::make_second_range(dropped))) /
                            static_cast<double>(std::max<int64_t>(tokens, 1));
  const ErrorSum &worst = judge.worst();
  report["error"] = {{"output", worst.criterion.output},
                     {"metric", nameOf(worst.criterion.metric)},
                     {"value", worst.criterion.fromAdditive(worst.mean())}};
  return report;
}
