//===- Attention.cpp - Attention, a tile of queries at a time -------------===//
//
// A task packs one head's keys and values. Then each tile of queries goes through
// both products and the softmax while its scores are in the first-level cache.
//
//===----------------------------------------------------------------------===//

#include "Panels.h"
#include "Polynomials.h"

#include <numbers>

using namespace mlir;
using namespace itc;
using namespace itc::codegen;
using namespace itc::mir;

/// Enough queries for packing a head to cost a few percent of a task.
static constexpr int64_t mostQueriesPerTask = 24 * tileRows;

/// Multiplies a tile of rows by `columns` columns of a packed matrix, rounded up to
/// whole vectors.
static void multiplyRows(KernelEmitter &emit, Expr rows, const Matrix &lhs, const Dim &depth,
                         const Matrix &rhs, const Dim &columns, const Matrix &product) {
  int64_t lanes = emit.target.lanes;
  Expr end = emit.size(roundUp(columns, lanes));
  Expr done = emit.index(0);
  for (int64_t vectors = mostTileVectors(emit.target); vectors > 0; vectors /= 2) {
    Expr stop = end - emit.divide(end, vectors * lanes).second;
    emit.loop(done, stop, vectors * lanes, [&](Expr column) {
      multiplyFloats(emit, vectors, rows, lhs, emit.size(depth), {rhs.data + column, rhs.stride},
                     {product.data + column, product.stride});
    });
    done = stop;
  }
}

/// Turns a row of scores into softmax's numerators, and returns one over their sum.
static Expr exponentiate(KernelEmitter &emit, AttentionOp op, const Pointer &scores,
                         const Pointer &mask) {
  int64_t width = emit.target.lanes;
  Expr keys = emit.size(shapeOf(op.getKey())[2]);
  Expr lowest = emit.splat(-std::numeric_limits<double>::infinity(), width);
  Expr largest = emit.strips(keys, width, lowest, [&](Expr key, Lanes lanes, Expr sofar) {
    Expr bias = op.getMask()
                    ? emit.load(mask + key * emit.size(emit.layoutOf(op.getMask()).strides.back()),
                                lanes, emit.layoutOf(op.getMask()).strides.back())
                    : Expr(0);
    Expr score = fma(emit.load(scores + key, {width}), op.getScale().convertToFloat(), bias);
    if (lanes.mask)
      score = select({emit, lanes.mask}, score, lowest);
    emit.store(score, scores + key, {width});
    return max(score, sofar);
  });
  // `max` has let no NaN in, so halving the vector needs no care for one.
  for (int64_t half = width / 2; half > 0; half /= 2)
    largest = max(largest, emit.shuffle(largest, largest,
                                        llvm::map_to_vector(llvm::seq(width), [&](int64_t lane) {
                                          return lane ^ half;
                                        })));

  Expr sums = emit.loop(0, keys, width, emit.splat(0, width), [&](Expr key, Exprs sofar) {
    Expr numerator =
        emitExp2(emit, (emit.load(scores + key, {width}) - largest) * std::numbers::log2e);
    emit.store(numerator, scores + key, {width});
    return ExprList{sofar[0] + numerator};
  })[0];
  // The sum is at least 1, unless there are no keys.
  return 1 / max(1, emit.reduceLanes(vector::CombiningKind::ADD, sums));
}

void codegen::emitAttention(KernelEmitter &emit, AttentionOp op) {
  int64_t lanes = emit.target.lanes;
  Buffer query = emit.buffer(op.getQuery());
  Buffer key = emit.buffer(op.getKey());
  Buffer value = emit.buffer(op.getValue());
  Buffer mask = op.getMask() ? emit.buffer(op.getMask()) : query;
  Buffer output = emit.buffer(op.getResult());
  output.layout = output.layout.transpose({0, 2, 1, 3});
  const Shape &sizes = query.layout.sizes;
  const Dim &queries = sizes[2], &depth = sizes[3], &keys = key.layout.sizes[2],
            &features = value.layout.sizes[3];

  Dim blocks = ceilDiv(queries, mostQueriesPerTask);
  ExprList task = emit.tasks({sizes[0] * sizes[1], blocks});
  auto head = [&](const Buffer &buffer) -> Matrix {
    return {buffer.data + emit.offsetOf(buffer.layout, {0, 1}, task[0]),
            emit.size(buffer.layout.strides[2])};
  };

  // Rows that are an odd number of vectors apart do not crowd the cache's sets.
  Dim keyStride = roundUp(keys, 2 * lanes) + lanes;
  Dim featureStride = roundUp(features, lanes);
  Dim keyRows = roundUp(depth, lanes), valueRows = roundUp(keys, lanes);
  Matrix packedKeys{
      emit.scratch((keyRows + tileRows) * keyStride + (valueRows + tileRows) * featureStride),
      emit.size(keyStride)};
  Matrix scores{packedKeys.row(emit.size(keyRows)), packedKeys.stride};
  Matrix packedValues{scores.row(tileRows), emit.size(featureStride)};
  Matrix mixed{packedValues.row(emit.size(valueRows)), packedValues.stride};
  packMatrix(emit, head(key).data, key.layout.strides[3], key.layout.strides[2], emit.size(depth),
             emit.size(keys), packedKeys.data, packedKeys.stride);
  packMatrix(emit, head(value).data, value.layout.strides[2], value.layout.strides[3],
             emit.size(keys), emit.size(features), packedValues.data, packedValues.stride);

  Expr blockRows = emit.size(ceilDiv(queries, blocks * tileRows) * tileRows);
  Expr end = min((task[1] + 1) * blockRows, emit.size(queries));
  Matrix queryRows = head(query), maskRows = head(mask), outputRows = head(output);
  Pointer factors = emit.stack(emit.getF32Type(), tileRows);
  emit.loop(task[1] * blockRows, end, tileRows, [&](Expr first) {
    Expr rows = min(end - first, tileRows);
    multiplyRows(emit, rows, {queryRows.row(first), queryRows.stride}, depth, packedKeys, keys,
                 scores);
    emit.loop(0, rows, 1, [&](Expr row) {
      emit.store(exponentiate(emit, op, scores.row(row), maskRows.row(first + row)), factors + row);
    });
    multiplyRows(emit, rows, scores, keys, packedValues, features, mixed);
    emit.loop(0, rows, 1, [&](Expr row) {
      emit.strips(emit.size(features), lanes, [&](Expr feature, Lanes live) {
        emit.store(emit.load(mixed.row(row) + feature, {lanes}) * emit.load(factors + row),
                   outputRows.row(first + row) + feature, live);
      });
    });
  });
}
