//===- Compress.cpp - Compressing a model until its budget holds ----------===//
//
// The planner's predictions are right to within a factor that changes slowly with the
// level. So each trial measures that factor, and the next plans with it.
//
//===----------------------------------------------------------------------===//

#include "itc/Compression/Compress.h"

#include "AnalysisCache.h"
#include "References.h"
#include "Stages.h"
#include "SuppliedPlan.h"
#include "itc/Conversion/Passes.h"
#include "itc/Support/Error.h"

using namespace mlir;
using namespace itc;

/// A model with more error than this is of no use, whatever its size.
static constexpr double uselessError = 0.5;
/// A search ends once it uses this share of a budget.
static constexpr double enoughOfSize = 0.997, enoughOfError = 0.88;
/// One that ends below this share of an error has met something that no level mends.
static constexpr double shortOfError = 0.5;
static constexpr int mostTrials = 10;

namespace {
/// The model at one level, and what was measured of it.
struct Trial {
  OwningOpRef<ModuleOp> module;
  codegen::WrittenArtifact artifact;
  /// Null if there was nothing to measure on.
  std::unique_ptr<Judge> verdict;
  /// What the planner expected.
  Plan plan;
  double level = 0;
  /// Whether another trial of the same search failed.
  bool followsFailure = false;
};

class Compressor {
public:
  Compressor(ModuleOp module, const Request &request);
  Trial run() { return quickenAttention(meetBudget()); }
  Curve predictCurve(const Trial &trial) const;

private:
  void takeReferences();
  void analyse();
  Trial attempt(const Planner &planner, double level);
  /// Compiles the trial's module, and gives it its verdict and its artifact.
  void measure(Trial &trial);
  /// The trial whose `load` is nearest below 1 or, if none is, the least above. The load rises
  /// with the level or falls, and `propose` gives the level at which a trial predicts `aim`.
  Trial search(const Planner &planner, double level, bool rises, double enough,
               function_ref<double(const Trial &)> load,
               function_ref<double(const Trial &, const Plan &, double aim)> propose);

  double sizeLoad(const Trial &trial) const;
  double errorLoad(const Trial &trial) const {
    return trial.verdict ? trial.verdict->upperBound() / judge.limit() : 0;
  }
  Trial meetSize(const Planner &planner);
  Trial meetError(const Planner &planner);
  /// `fast`, or the plan with float activations if that is clearly smaller.
  Trial weighSpeed(const Planner &planner, const Trial &fast);
  /// `trial` with bytes for the queries and keys of long sequences, if that costs little.
  Trial quickenAttention(Trial trial);
  void checkError(const Trial &trial, const char *context) const;
  Trial meetBudget();

  ModuleOp module;
  const Request &request;
  ThreadPool pool;
  codegen::Backend backend;
  /// To measure with, if no target of the artifact runs on this processor.
  std::optional<codegen::Backend> standIn;
  std::vector<Attachment> attachments = codegen::readAttachments(request.attachments);
  Judge judge;
  Statistics statistics;
  std::optional<Samples> samples;
  std::optional<References> references;
};
} // namespace

Compressor::Compressor(ModuleOp module, const Request &request)
    : module(module), request(request), pool(request.threads),
      backend(codegen::selectTargets(request.targets), pool), judge(module, request),
      statistics(blankStatistics(module)) {
  if (!codegen::anyRunsHere(request.targets))
    standIn.emplace(codegen::selectTargets({"host"}), pool);
}

void Compressor::takeReferences() {
  if (!request.calibration.empty())
    samples.emplace(openData(module, request.calibration, request.state), /*areGenerated=*/false);
  std::unique_ptr<Executable> executable = codegen::loadOnHost(module, pool);
  try {
    if (!samples)
      samples.emplace(generateData(module, *executable, request.state), /*areGenerated=*/true);
  } catch (const Error &) {
    if (request.hasSizeBudget() || !request.maxErrors.empty())
      throw;
    return;
  }
  if (request.bits <= 8)
    samples->addBlendsIfSure(Context(*executable), judge);
  references.emplace(std::move(executable), samples->heldOut);
}

void Compressor::analyse() {
  AnalysisCache cache(request.cache, module, *samples, judge, request);
  if (std::optional<Statistics> stored = cache.load()) {
    statistics = std::move(*stored);
  } else {
    Probe probe(module, *samples, pool);
    statistics = collectStatistics(module, probe, /*withCovariances=*/true, pool);
    measureSensitivity(module, probe, statistics, judge);
    cache.save(statistics);
  }
  SuppliedPlan(module, request.plan).applySensitivities(module);
  measureRedundancy(module, statistics);
  computeDensity(module);
}

static void recordError(ModuleOp module, const Judge &verdict, const Samples &samples) {
  SmallVector<codegen::OutputError> outputs;
  for (const ErrorSum &sum : verdict.outputs())
    outputs.push_back({sum.criterion.output, nameOf(sum.criterion.metric), sum.criterion.limit,
                       sum.criterion.fromAdditive(sum.mean()), sum.criterion.isStrict});
  codegen::recordErrors(module, outputs, samples.areGenerated ? "generated" : "calibration",
                        samples.heldOut.size() - samples.blends, samples.blends);
}

Trial Compressor::attempt(const Planner &planner, double level) {
  Trial trial{.module = module.clone(), .plan = planner.plan(level), .level = level};
  (*trial.module)
      ->setAttr(codegen::madeWithAttrName,
                StringAttr::get(module.getContext(), "itc " ITC_VERSION + request.describe()));
  planner.apply(*trial.module, level);
  quantize(*trial.module, statistics, pool);
  measure(trial);
  return trial;
}

void Compressor::measure(Trial &trial) {
  codegen::CompiledModel model = backend.compile(*trial.module);
  if (references) {
    trial.verdict = std::make_unique<Judge>(judge);
    references->compare(*(standIn ? standIn->compile(*trial.module) : model).load(pool.size()),
                        *trial.verdict);
    recordError(*trial.module, *trial.verdict, *samples);
  }
  trial.artifact = codegen::writeArtifact(*trial.module, model, pool, attachments);
}

Trial Compressor::search(const Planner &planner, double level, bool rises, double enough,
                         function_ref<double(const Trial &)> load,
                         function_ref<double(const Trial &, const Plan &, double)> propose) {
  // The answer lies between these levels, once a trial has fallen on each side of it.
  std::optional<double> below, above;
  std::optional<Trial> best;
  auto rank = [&](const Trial &trial) { return load(trial) <= 1 ? -load(trial) : load(trial); };
  for (int round = 0; round < mostTrials; ++round) {
    Trial trial = attempt(planner, level);
    bool holds = load(trial) <= 1;
    (holds == rises ? below : above) = level;
    // Running out of trials with none that holds would be worse than overshooting.
    double aim = !holds && round >= mostTrials / 2 ? std::pow(enough, round) : (1 + enough) / 2;
    double next = propose(trial, trial.plan, aim);
    if (!best || rank(trial) < rank(*best))
      best = std::move(trial);
    trial = {};
    hir::releaseUnusedWeights(module, *best->module);
    if (load(*best) <= 1 && load(*best) >= enough)
      break;
    if (below && above && (next <= *below || next >= *above))
      next = std::sqrt(*below * *above);
    // The last resort is the end of the range that must hold, if anything does.
    if (load(*best) > 1 &&
        (round + 2 == mostTrials || planner.plan(next).bytes == planner.plan(level).bytes))
      next = rises ? lowestLevel : highestLevel;
    if (planner.plan(next).bytes == planner.plan(level).bytes)
      break;
    level = next;
  }
  best->followsFailure = (rises ? above : below).has_value();
  return std::move(*best);
}

double Compressor::sizeLoad(const Trial &trial) const {
  const codegen::WrittenArtifact &artifact = trial.artifact;
  double byRatio = request.ratio * static_cast<double>(artifact.weightBytes) /
                   static_cast<double>(std::max<int64_t>(artifact.originalBytes, 1));
  return std::max(byRatio, static_cast<double>(artifact.bytes.size()) /
                               static_cast<double>(request.maxBytes().value_or(INT64_MAX)));
}

Trial Compressor::meetSize(const Planner &planner) {
  double attached = 0;
  for (const Attachment &attachment : attachments)
    attached += request.maxSize.empty() ? 0 : static_cast<double>(attachment.coded.size());
  auto propose = [&](const Trial &trial, const Plan &plan, double aim) {
    double bytes = static_cast<double>(trial.artifact.weightBytes) + attached;
    return planner.levelForBytes(plan.bytes + (aim / sizeLoad(trial) - 1) * bytes);
  };
  Trial trial = search(
      planner, planner.levelForBytes(allowedBytes(module, request) - attached), /*rises=*/false,
      enoughOfSize, [&](const Trial &each) { return sizeLoad(each); }, propose);
  if (sizeLoad(trial) > 1)
    throw BudgetError(cat("the size cannot be met: the smallest artifact takes ",
                          trial.artifact.bytes.size(), " bytes, at a ratio of ",
                          static_cast<double>(trial.artifact.originalBytes) /
                              static_cast<double>(trial.artifact.weightBytes)));
  return trial;
}

Trial Compressor::meetError(const Planner &planner) {
  auto propose = [&](const Trial &trial, const Plan &plan, double aim) {
    return planner.levelForError(plan.error * std::clamp(aim / errorLoad(trial), 1e-3, 1e3));
  };
  return search(
      planner, planner.levelForError(judge.limit()), /*rises=*/true, enoughOfError,
      [&](const Trial &each) { return errorLoad(each); }, propose);
}

/// Bytes clip the rare activations beyond their range, which the predictions miss. No level helps
/// with that until the weights are far too wide, and the search ends well short of the limit.
Trial Compressor::weighSpeed(const Planner &planner, const Trial &fast) {
  Planner inFloats = planner;
  inFloats.policy.speedShare = 0;
  Trial slow = meetError(inFloats);
  if (errorLoad(slow) <= 1 && static_cast<double>(fast.artifact.weightBytes) >
                                  (1 + speedBytes) * static_cast<double>(slow.artifact.weightBytes))
    return slow;
  // That search has released the weights of `fast`.
  return attempt(planner, fast.level);
}

/// The attentions among many tokens. Their number must be fixed, since the calibration data might
/// otherwise never be that long.
static SmallVector<mir::AttentionOp> longAttentionsOf(ModuleOp module) {
  constexpr int64_t leastTokens = 512;
  SmallVector<mir::AttentionOp> found;
  module.walk([&](mir::AttentionOp op) {
    if (op.getWords() && hir::shapeOf(op.getQuery())[2].constant() >= leastTokens &&
        hir::shapeOf(op.getKey())[2].constant() >= leastTokens)
      found.push_back(op);
  });
  return found;
}

Trial Compressor::quickenAttention(Trial trial) {
  constexpr double mostGrowthOfError = 1.1;
  if (!trial.verdict || longAttentionsOf(*trial.module).empty())
    return trial;
  Trial quick{.module = trial.module->clone(), .plan = trial.plan, .level = trial.level};
  for (mir::AttentionOp op : longAttentionsOf(*quick.module))
    op.setBytes(true);
  measure(quick);
  bool holds = errorLoad(quick) <= mostGrowthOfError * errorLoad(trial) && sizeLoad(quick) <= 1 &&
               (errorLoad(quick) <= 1 || !request.hasErrorBudget());
  return std::move(holds ? quick : trial);
}

void Compressor::checkError(const Trial &trial, const char *context) const {
  if (!trial.verdict)
    return;
  const ErrorSum &worst = trial.verdict->worst();
  const Criterion &criterion = worst.criterion;
  double error = criterion.fromAdditive(worst.mean());
  std::string found =
      cat(context, " ", worst.describeError(), " of '", criterion.output, "' is ", error);
  if (request.hasErrorBudget() && !(errorLoad(trial) <= 1))
    throw BudgetError(cat("the error cannot be held to ", criterion.limit, ": ", found,
                          ", and may be up to ", criterion.fromAdditive(worst.upperBound()),
                          " on other data"));
  if (request.hasSizeBudget() && !(error <= uselessError))
    throw BudgetError(cat("the model would be useless: ", found));
}

Trial Compressor::meetBudget() {
  // Bad pins and unreadable data should fail before any long work.
  std::ignore = Planner(module, request, judge);
  bool hasData = !request.calibration.empty();
  takeReferences();
  if (request.bits == 0)
    factorTables(module, pool);
  measureEntropy(module, pool);

  if (request.bits != 0 || (!hasData && !request.hasSizeBudget() && request.maxErrors.empty())) {
    Request uniform = request;
    uniform.bits = request.bits != 0 ? request.bits : samples ? 8 : 16;
    if (hasData && (uniform.bits <= 8 || !request.pins.empty() || !request.plan.empty()))
      analyse();
    Trial trial = attempt(Planner(module, uniform, judge), lowestLevel);
    if (request.bits != 0 || errorLoad(trial) <= 1) {
      checkError(trial, "at that width");
      return trial;
    }
  }

  analyse();
  Planner planner(module, request, judge);
  if (!request.hasSizeBudget()) {
    planner.policy.fillsBytes = !hasData && request.maxErrors.empty();
    Trial trial = meetError(planner);
    if (hasData && planner.policy.speedShare > 0 && trial.followsFailure &&
        errorLoad(trial) < shortOfError)
      trial = weighSpeed(planner, trial);
    checkError(trial, "at best");
    return trial;
  }
  Trial trial = meetSize(planner);
  // Speed is bought only with error that there is room for.
  if (!request.maxErrors.empty() && errorLoad(trial) > 1 && hasData &&
      planner.policy.speedShare > 0) {
    planner.policy.speedShare = 0;
    trial = meetSize(planner);
  }
  checkError(trial, "at that size");
  return trial;
}

Curve Compressor::predictCurve(const Trial &trial) const {
  if (!trial.verdict || trial.plan.error == 0)
    return {};
  Request free = request;
  free.bits = 0;
  Planner planner(module, free, judge);
  const ErrorSum &worst = trial.verdict->worst();
  auto weightBytes = static_cast<double>(trial.artifact.weightBytes);
  // A plan of pinned widths says nothing of how far off the others are.
  Curve curve{.isAnchored = request.bits == 0};
  double byteFactor = curve.isAnchored ? weightBytes / trial.plan.bytes : 1;
  double errorFactor =
      curve.isAnchored ? worst.mean() / trial.plan.error : 1 / judge.inCommonUnits(worst, 1);
  constexpr int stepsEachWay = 12;
  for (int step = -stepsEachWay; step <= stepsEachWay; ++step) {
    Plan plan = planner.plan(
        planner.levelForBytes(trial.plan.bytes * std::exp2(1.0 * step / stepsEachWay)));
    if (plan.error > 0)
      curve.points.emplace_back(plan.bytes * byteFactor +
                                    static_cast<double>(trial.artifact.bytes.size()) - weightBytes,
                                worst.criterion.fromAdditive(plan.error * errorFactor));
  }
  return curve;
}

codegen::WrittenArtifact itc::compress(ModuleOp module, const Request &request, Curve *curve) {
  request.check();
  convertToMIR(module);

  Compressor compressor(module, request);
  Trial trial = compressor.run();
  if (curve)
    *curve = compressor.predictCurve(trial);
  module.getBodyRegion().takeBody(trial.module->getBodyRegion());
  module->setAttrs((*trial.module)->getAttrDictionary());
  hir::releaseUnusedWeights(module);
  return std::move(trial.artifact);
}
