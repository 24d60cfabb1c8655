//===- AnalysisCache.cpp - Analyses that outlast a compilation ------------===//
//
// The file is a .npz of numbered arrays. One function lists the fields, to write and to read.
//
//===----------------------------------------------------------------------===//

#include "AnalysisCache.h"

#include "itc/Support/Error.h"
#include "itc/Support/NumPy.h"
#include "itc/Support/PendingOutput.h"
#include "itc/Support/WeightStore.h"

using namespace itc;
using namespace mlir;

namespace {
/// Appends fields to a list of arrays, or assigns them from one. Written vectors are borrowed.
class Fields {
public:
  Fields() = default;
  explicit Fields(NamedTensors stored) : arrays(std::move(stored)), reads(true) {}

  template <typename... Field>
  void operator()(Field &...fields) {
    (transfer(fields), ...);
  }

  NamedTensors arrays;
  const bool reads = false;

private:
  Tensor take(ElementType type) {
    if (next == arrays.size() || arrays[next].second.type() != type)
      fail("the cache does not fit the model");
    return std::exchange(arrays[next++].second, {});
  }

  template <typename T>
  void transfer(std::vector<T> &values) {
    constexpr ElementType type = std::is_integral_v<T> ? ElementType::I64 : ElementType::F32;
    if (!reads) {
      arrays.emplace_back(cat(arrays.size()), Tensor(type, {std::ssize(values)}, values.data()));
      return;
    }
    Tensor stored = take(type);
    values.assign(stored.values<T>().begin(), stored.values<T>().end());
  }

  template <typename T>
    requires std::is_arithmetic_v<T>
  void transfer(T &value) {
    if (reads)
      value = take(ElementType::F64).reshaped({}).at<T>(0);
    else
      arrays.emplace_back(cat(arrays.size()),
                          Tensor::fromValues(ElementType::F64, {}, std::array{value}));
  }

  size_t next = 0;
};
} // namespace

static void transferUse(Fields &fields, UseStatistics &use) {
  fields(use.rows, use.means, use.typicalInput);
  if (use.means.empty())
    return;
  ActivationScheme &scheme = use.scheme ? *use.scheme : use.scheme.emplace();
  fields(scheme.perRow, scheme.centers, scheme.gains, scheme.zeroPoint);
}

static void transfer(Fields &fields, ModuleOp module, Statistics &statistics) {
  // Weights may share their feedback, which is stored with the first of them.
  std::vector<std::shared_ptr<std::vector<Feedback>>> known{nullptr};
  for (mir::WeightOp op : floatWeights(module)) {
    for (const char *name : {"sensitivity", "activation_error", "work"}) {
      auto attribute = op->getAttrOfType<FloatAttr>(name);
      double value = attribute ? attribute.getValueAsDouble() : -1;
      fields(value);
      if (value != -1)
        op->setAttr(name, Builder(op).getF64FloatAttr(value));
    }
    WeightStatistics &weight = statistics[op.getName()];
    size_t number = llvm::find(known, weight.feedback) - known.begin();
    size_t groups = weight.feedback ? weight.feedback->size() : 0;
    fields(weight.shape.rowFactors, weight.shape.gains, weight.absorbsGains, weight.advantage,
           number, groups);
    for (UseStatistics &use : weight.uses)
      transferUse(fields, use);
    if (number == known.size()) {
      known.push_back(fields.reads ? std::make_shared<std::vector<Feedback>>(groups)
                                   : weight.feedback);
      for (Feedback &group : *known.back())
        fields(group.order, group.upper, group.variances, group.innovations);
    }
    weight.feedback = known.at(number);
  }
}

AnalysisCache::AnalysisCache(const Path &folder, ModuleOp module, const Samples &samples,
                             const Judge &judge, const Request &request)
    : module(module) {
  if (folder.empty())
    return;
  std::string facts = cat(ITC_VERSION, codegen::selectTargets({"host"}).front().name,
                          samples.areGenerated, bracketed(request.state));
  llvm::raw_string_ostream stream(facts);
  // Weights are named by their content, so the text stands for them too.
  module.print(stream, OpPrintingFlags().assumeVerified());
  for (const ErrorSum &sum : judge.outputs())
    stream << sum.criterion.output << nameOf(sum.criterion.metric) << sum.criterion.isStrict
           << llvm::bit_cast<uint64_t>(judge.inCommonUnits(sum, 1));
  samples.fitting.forEach([&](int64_t index, const Stream &calls) {
    for (const Sample &step : calls.steps)
      for (const Tensor &input : step)
        stream << index << bracketed(input.shape()) << contentName(input.bytes());
  });
  std::filesystem::create_directories(folder);
  file = folder / (contentName(std::as_bytes(std::span(facts))) + ".npz");
}

std::optional<Statistics> AnalysisCache::load() const {
  try {
    Fields fields(readNpz(file));
    Statistics statistics = blankStatistics(module);
    transfer(fields, module, statistics);
    return statistics;
  } catch (const Error &) {
    return std::nullopt;
  }
}

void AnalysisCache::save(Statistics &statistics) const {
  if (file.empty())
    return;
  Fields fields;
  transfer(fields, module, statistics);
  PendingOutput pending(file);
  writeNpz(pending.path(), fields.arrays);
  pending.commit();
}
