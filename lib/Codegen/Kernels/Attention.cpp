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
static void multiplyRows(KernelEmitter &emit, Expr rows, const Matrix &lhs, Expr depth,
                         const Matrix &rhs, Expr columns, const Matrix &product) {
  int64_t lanes = emit.target.lanes;
  Expr end = (columns + (lanes - 1)) & -lanes;
  Expr done = emit.index(0);
  for (int64_t vectors = mostTileVectors(emit.target); vectors > 0; vectors /= 2) {
    Expr stop = end - emit.divide(end, vectors * lanes).second;
    emit.loop(done, stop, vectors * lanes, [&](Expr column) {
      multiplyFloats(emit, vectors, rows, lhs, depth, {rhs.data + column, rhs.stride},
                     {product.data + column, product.stride});
    });
    done = stop;
  }
}

namespace {
/// One head of one sequence. The buffers' layouts are `[B, H, S, ...]`, and their addresses
/// are those of this head.
struct Head {

  Buffer query, key, value, output;
  std::optional<Buffer> mask;
  float scale;
  Expr queries, keys;
  /// A bound on `keys`, for the scratch memory.
  Dim mostKeys;
};
} // namespace

static Matrix rowsOf(Emitter &emit, const Buffer &buffer) {
  return {buffer.data, emit.size(buffer.layout.strides[2])};
}

/// Turns a row of scores into softmax's numerators, and returns one over their sum.
static Expr exponentiate(KernelEmitter &emit, const Head &head, const Pointer &scores, Expr row) {
  int64_t width = emit.target.lanes;
  Expr keys = head.keys;
  Expr lowest = emit.splat(-std::numeric_limits<double>::infinity(), width);
  Expr largest = emit.strips(keys, width, lowest, [&](Expr key, Lanes lanes, Expr sofar) {
    Expr bias = 0;
    if (head.mask) {
      const Dim &stride = head.mask->layout.strides.back();
      bias = emit.load(rowsOf(emit, *head.mask).row(row) + key * emit.size(stride), lanes, stride);
    }
    Expr score = fma(emit.load(scores + key, {width}), head.scale, bias);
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

/// Computes block `block` of the head's queries, of `blocks` equal ones.
static void emitHead(KernelEmitter &emit, const Head &head, Expr block, const Dim &blocks) {
  int64_t lanes = emit.target.lanes;
  const Dim &depth = head.query.layout.sizes[3], &features = head.value.layout.sizes[3];
  // Rows that are an odd number of vectors apart do not crowd the cache's sets.
  Dim keyStride = roundUp(head.mostKeys, 2 * lanes) + lanes;
  Dim featureStride = roundUp(features, lanes);
  Dim keyRows = roundUp(depth, lanes), valueRows = roundUp(head.mostKeys, lanes);
  Matrix packedKeys{
      emit.scratch((keyRows + tileRows) * keyStride + (valueRows + tileRows) * featureStride),
      emit.size(keyStride)};
  Matrix scores{packedKeys.row(emit.size(keyRows)), packedKeys.stride};
  Matrix packedValues{scores.row(tileRows), emit.size(featureStride)};
  Matrix mixed{packedValues.row(emit.size(valueRows)), packedValues.stride};
  const Shape &keyStrides = head.key.layout.strides, &valueStrides = head.value.layout.strides;
  packMatrix(emit, head.key.data, keyStrides[3], keyStrides[2], emit.size(depth), head.keys,
             packedKeys.data, packedKeys.stride);
  packMatrix(emit, head.value.data, valueStrides[2], valueStrides[3], head.keys,
             emit.size(features), packedValues.data, packedValues.stride);

  Expr blockRows =
      emit.divide(head.queries + emit.size(blocks * tileRows - 1), blocks * tileRows).first *
      tileRows;
  Expr end = min((block + 1) * blockRows, head.queries);
  Matrix queryRows = rowsOf(emit, head.query), outputRows = rowsOf(emit, head.output);
  Pointer factors = emit.stack(emit.getF32Type(), tileRows);
  emit.loop(block * blockRows, end, tileRows, [&](Expr first) {
    Expr rows = min(end - first, tileRows);
    multiplyRows(emit, rows, {queryRows.row(first), queryRows.stride}, emit.size(depth), packedKeys,
                 head.keys, scores);
    emit.loop(0, rows, 1, [&](Expr row) {
      emit.store(exponentiate(emit, head, scores.row(row), first + row), factors + row);
    });
    multiplyRows(emit, rows, scores, head.keys, packedValues, emit.size(features), mixed);
    emit.loop(0, rows, 1, [&](Expr row) {
      emit.strips(emit.size(features), lanes, [&](Expr feature, Lanes live) {
        emit.store(emit.load(mixed.row(row) + feature, {lanes}) * emit.load(factors + row),
                   outputRows.row(first + row) + feature, live);
      });
    });
  });
}

/// The buffer of a result, with its heads before its queries.
static Buffer outputOf(KernelEmitter &emit, Value result) {
  Buffer output = emit.buffer(result);
  return {output.data, output.layout.transpose({0, 2, 1, 3})};
}

void codegen::emitAttention(KernelEmitter &emit, AttentionOp op) {
  const Shape &sizes = shapeOf(op.getQuery());
  const Dim &keys = shapeOf(op.getKey())[2];
  Dim blocks = ceilDiv(sizes[2], mostQueriesPerTask);
  ExprList task = emit.tasks({sizes[0] * sizes[1], blocks});
  auto at = [&](const Buffer &buffer) -> Buffer {
    return {buffer.data + emit.offsetOf(buffer.layout, {0, 1}, task[0]), buffer.layout};
  };
  Head head{at(emit.buffer(op.getQuery())),
            at(emit.buffer(op.getKey())),
            at(emit.buffer(op.getValue())),
            at(outputOf(emit, op)),
            op.getMask() ? std::optional(at(emit.buffer(op.getMask()))) : std::nullopt,
            op.getScale().convertToFloat(),
            emit.size(sizes[2]),
            emit.size(keys),
            keys};
  emitHead(emit, head, task[1], blocks);
}

void codegen::emitPackedAttention(KernelEmitter &emit, PackedAttentionOp op) {
  Buffer mask = emit.buffer(op.getMask()), starts = emit.buffer(op.getStarts());
  Layout plane = mask.layout;
  Dim blocks = ceilDiv(plane.sizes[1], mostQueriesPerTask);
  ExprList task = emit.tasks({plane.sizes[0], shapeOf(op.getQuery())[1], blocks});
  auto startOf = [&](Expr sequence) {
    return emit.load(starts.data + sequence * emit.size(starts.layout.strides[0]));
  };
  Expr start = startOf(task[0]), length = startOf(task[0] + 1) - start;
  auto at = [&](const Buffer &buffer) -> Buffer {
    const Shape &strides = buffer.layout.strides;
    return {buffer.data + (task[1] * emit.size(strides[1]) + start * emit.size(strides[2])),
            buffer.layout};
  };
  mask = {mask.data + task[0] * emit.size(plane.strides[0]),
          {{1, 1, 1, plane.sizes[1]}, {0, 0, 0, plane.strides[1]}}};
  Head head{at(emit.buffer(op.getQuery())),
            at(emit.buffer(op.getKey())),
            at(emit.buffer(op.getValue())),
            at(outputOf(emit, op)),
            mask,
            op.getScale().convertToFloat(),
            length,
            length,
            plane.sizes[1]};
  emitHead(emit, head, task[2], blocks);
}
