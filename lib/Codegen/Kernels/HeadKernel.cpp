//===- HeadKernel.cpp - What the forms of attention share -----------------===//

#include "HeadKernel.h"

#include <numbers>

using namespace mlir;
using namespace itc;
using namespace itc::codegen;

HeadKernel::HeadKernel(KernelEmitter &emit, const Head &head)
    : emit(emit), head(head), lanes(emit.target.lanes), depth(head.query.layout.sizes[3]),
      features(head.value.layout.sizes[3]),
      // Rows that are an odd number of vectors apart do not crowd the cache's sets.
      keyStride(roundUp(head.mostKeys, 2 * lanes) + lanes), featureStride(roundUp(features, lanes)),
      factors(emit.stack(emit.getF32Type(), tileRows)),
      maxima(emit.stack(emit.getF32Type(), tileRows * lanes)) {
  declare(scores, tileRows, keyStride);
  declare(mixed, tileRows, featureStride);
}

void HeadKernel::declare(Matrix &matrix, const Dim &rows, const Dim &stride) {
  areas.push_back({&matrix, rows, stride});
}

Dim HeadKernel::scratchSize() const {
  Dim size;
  for (const Area &area : areas)
    size = size + roundUp(area.rows * area.stride, lanes);
  return size;
}

void HeadKernel::run(Pointer scratch, Expr begin, Expr end) {
  for (const auto &[matrix, rows, stride] : areas) {
    *matrix = {scratch, emit.size(stride)};
    scratch = scratch + emit.size(roundUp(rows * stride, lanes));
  }
  pack();
  emit.loop(begin, end, tileRows, [&](Expr first) { attend(first, min(end - first, tileRows)); });
}

Pointer HeadKernel::rowOf(const Buffer &buffer, Expr row) const {
  return buffer.data + row * emit.size(buffer.layout.strides[2]);
}

void HeadKernel::multiply(TileKind kind, Expr rows, const Matrix &lhs, Expr steps,
                          const Matrix &rhs, Expr columns, const Matrix &product) {
  Expr end = (columns + (lanes - 1)) & -lanes;
  Expr done = emit.index(0);
  for (kind.vectors = mostTileVectors(emit.target); kind.vectors > 0; kind.vectors /= 2) {
    Expr stop = end - emit.divide(end, kind.vectors * lanes).second;
    emit.loop(done, stop, kind.vectors * lanes, [&](Expr column) {
      multiplyMatrices(emit, kind, rows, lhs, steps, {rhs.data + column, rhs.stride},
                       {product.data + column, product.stride});
    });
    done = stop;
  }
}

Expr HeadKernel::largestLane(Expr vector) {
  for (int64_t half = lanes / 2; half > 0; half /= 2) {
    auto partners =
        llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) { return lane ^ half; });
    vector = max(vector, emit.shuffle(vector, vector, partners));
  }
  return vector;
}

void HeadKernel::maskScores(Expr first, Expr row, function_ref<Expr(Expr, Expr)> scoreAt) {
  Expr lowest = emit.splat(-std::numeric_limits<double>::infinity(), lanes);
  // `max` lets no NaN in.
  Expr largest =
      largestLane(emit.strips(head.keys, lanes, lowest, [&](Expr key, Lanes live, Expr sofar) {
        Expr bias = 0;
        if (head.mask) {
          const Dim &stride = head.mask->layout.strides.back();
          bias = emit.load(rowOf(*head.mask, first + row) + key * emit.size(stride), live, stride);
        }
        Expr score = scoreAt(key, bias);
        if (live.mask)
          score = select({emit, live.mask}, score, lowest);
        emit.store(score, scores.row(row) + key, {lanes});
        return max(score, sofar);
      }));
  emit.store(largest, maxima + row * lanes, {lanes});
}

Expr HeadKernel::numeratorAt(const Pointer &score, Expr largest, Accuracy accuracy) {
  return emitExp2(emit, (emit.load(score, {lanes}) - largest) * std::numbers::log2e, accuracy);
}

Expr HeadKernel::denominatorOf(Expr sums) {
  // The sum is at least 1, unless there are no keys.
  return max(1, emit.reduceLanes(vector::CombiningKind::ADD, sums));
}

void HeadKernel::storeResults(Expr first, Expr rows, Type sumType) {
  emit.loop(0, rows, 1, [&](Expr row) {
    emit.strips(emit.size(features), lanes, [&](Expr feature, Lanes live) {
      Expr sum = emit.toFloat(emit.load(mixed.row(row).as(sumType) + feature, {lanes}));
      emit.store(sum * emit.load(factors + row), rowOf(head.output, first + row) + feature, live);
    });
  });
}
