//===- Passes.cpp - Each stage as a pass of its own -----------------------===//

#include "itc/Compression/Passes.h"

#include "Stages.h"
#include "SuppliedPlan.h"
#include "itc/Compression/Compress.h"
#include "itc/Support/Error.h"

namespace itc {
#define GEN_PASS_DEF_ADAPTIVEPRECISIONPASS
#define GEN_PASS_DEF_FACTORTABLESPASS
#define GEN_PASS_DEF_DENSITYPASS
#define GEN_PASS_DEF_ENTROPYPASS
#define GEN_PASS_DEF_PIPELINEPASS
#define GEN_PASS_DEF_QUANTIZEPASS
#define GEN_PASS_DEF_REDUNDANCYPASS
#define GEN_PASS_DEF_SENSITIVITYPASS
#include "itc/Compression/Passes.h.inc"
} // namespace itc

using namespace mlir;
using namespace itc;

static Statistics statisticsFor(ModuleOp module, const Request &request, ThreadPool &pool) {
  if (request.calibration.empty())
    return blankStatistics(module);
  Samples samples(openData(module, request.calibration, request.state), /*areGenerated=*/false);
  Probe probe(module, samples, pool);
  return collectStatistics(module, probe, /*withCovariances=*/true, pool);
}

namespace {
/// A pass whose `apply` takes its options as a request, and may throw.
template <typename Base>
struct Stage : Base {
  using Base::Base;

  virtual void apply(ModuleOp module, const Request &request, ThreadPool &pool) = 0;

  void runOnOperation() final {
    Request request;
    if constexpr (requires { this->calibration; }) {
      request.calibration = this->calibration;
      request.threads = this->threads;
      request.state = *this->state;
    }
    if constexpr (requires { this->metrics; }) {
      request.metrics = *this->metrics;
      request.maxErrors = *this->maxErrors;
    }
    if constexpr (requires { this->ratio; }) {
      request.ratio = this->ratio;
      request.maxSize = this->maxSize;
      request.bits = this->bits;
      request.pins = *this->pins;
      request.prefer = this->prefer;
      request.plan = this->plan;
    }
    if constexpr (requires { this->targets; }) {
      request.targets = *this->targets;
      request.cache = this->cache;
    }
    if (failed(diagnoseErrors(this->getOperation(), [&] {
          request.check();
          ThreadPool pool(request.threads);
          apply(this->getOperation(), request, pool);
        })))
      this->signalPassFailure();
  }
};

struct FactorTables : Stage<itc::impl::FactorTablesPassBase<FactorTables>> {
  void apply(ModuleOp module, const Request &, ThreadPool &pool) override {
    factorTables(module, pool);
  }
};

struct Entropy : Stage<itc::impl::EntropyPassBase<Entropy>> {
  void apply(ModuleOp module, const Request &, ThreadPool &pool) override {
    measureEntropy(module, pool);
  }
};

struct Sensitivity : Stage<itc::impl::SensitivityPassBase<Sensitivity>> {
  using Stage::Stage;

  void apply(ModuleOp module, const Request &request, ThreadPool &pool) override {
    Judge judge(module, request);
    bool generated = request.calibration.empty();
    Samples samples(generated
                        ? generateData(module, *codegen::loadOnHost(module, pool), request.state)
                        : openData(module, request.calibration, request.state),
                    generated);
    Probe probe(module, samples, pool);
    samples.addBlendsIfSure(probe.runner({}), judge);
    measureSensitivity(module, probe,
                       collectStatistics(module, probe, /*withCovariances=*/false, pool), judge);
  }
};

struct Redundancy : Stage<itc::impl::RedundancyPassBase<Redundancy>> {
  using Stage::Stage;

  void apply(ModuleOp module, const Request &request, ThreadPool &pool) override {
    measureRedundancy(module, statisticsFor(module, request, pool));
  }
};

struct Density : Stage<itc::impl::DensityPassBase<Density>> {
  void apply(ModuleOp module, const Request &, ThreadPool &) override { computeDensity(module); }
};

struct AdaptivePrecision : Stage<itc::impl::AdaptivePrecisionPassBase<AdaptivePrecision>> {
  using Stage::Stage;

  void apply(ModuleOp module, const Request &request, ThreadPool &) override {
    for (mir::WeightOp weight : floatWeights(module))
      if (request.bits == 0 && !weight.getIdm())
        fail("the weight '", weight.getName().str(), "' has no idm; run mir-density first");
    Judge judge(module, request);
    SuppliedPlan supplied(module, request.plan);
    if (!supplied.sensitivities.empty() && request.bits == 0) {
      supplied.applySensitivities(module);
      computeDensity(module);
    }
    Planner planner(module, request, judge);
    planner.apply(module, request.hasSizeBudget()
                              ? planner.levelForBytes(allowedBytes(module, request))
                              : planner.levelForError(judge.limit()));
  }
};

struct Quantize : Stage<itc::impl::QuantizePassBase<Quantize>> {
  using Stage::Stage;

  void apply(ModuleOp module, const Request &request, ThreadPool &pool) override {
    quantize(module, statisticsFor(module, request, pool), pool);
  }
};

struct Pipeline : Stage<itc::impl::PipelinePassBase<Pipeline>> {
  using Stage::Stage;

  void apply(ModuleOp module, const Request &request, ThreadPool &) override {
    compress(module, request);
  }
};
} // namespace
