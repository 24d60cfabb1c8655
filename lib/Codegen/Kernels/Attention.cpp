//===- Attention.cpp - Attention, a tile of queries at a time -------------===//
//
// A task packs one head's keys and values. Then each tile of queries goes through
// both products and the softmax while its scores are in the first-level cache.
//
//===----------------------------------------------------------------------===//

#include "HeadKernel.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;
using namespace itc::mir;

/// Fewer queries do not repay rounding the keys and values. Among more keys, too many weights
/// would round to zero.
static constexpr int64_t leastQueriesForWords = 80, mostKeysForWords = 8192;

/// Each block of queries packs its head again, so there are only enough to keep threads busy.
static Dim blocksOf(const Dim &queries, const Dim &heads) {
  return itc::min(ceilDiv(queries, 24 * tileRows), ceilDiv(threadCount() * 6, itc::max(heads, 1)));
}

namespace {
class FloatKernel final : public HeadKernel {
public:
  FloatKernel(KernelEmitter &emit, const Head &head) : HeadKernel(emit, head) {
    declare(keys, roundUp(depth, lanes), keyStride);
    declare(values, roundUp(head.mostKeys, lanes), featureStride);
  }

private:
  void pack() override {
    const Shape &keyStrides = head.key.layout.strides, &valueStrides = head.value.layout.strides;
    packMatrix(emit, head.key.data, keyStrides[3], keyStrides[2], emit.size(depth), head.keys,
               keys.data, keys.stride);
    packMatrix(emit, head.value.data, valueStrides[2], valueStrides[3], head.keys,
               emit.size(features), values.data, values.stride);
  }

  void attend(Expr first, Expr rows) override {
    multiply({}, rows, {rowOf(head.query, first), emit.size(head.query.layout.strides[2])},
             emit.size(depth), keys, head.keys, scores);
    emit.loop(0, rows, 1, [&](Expr row) {
      maskScores(first, row, [&](Expr key, Expr bias) {
        return fma(emit.load(scores.row(row) + key, {lanes}), head.scale, bias);
      });
    });
    emit.loop(0, rows, 1, [&](Expr row) { emit.store(exponentiate(row), factors + row); });
    multiply({}, rows, scores, head.keys, values, emit.size(features), mixed);
    storeResults(first, rows, mixed.data.element);
  }

  /// Turns a row of scores into softmax's numerators, and returns one over their sum.
  Expr exponentiate(Expr row) {
    Pointer line = scores.row(row);
    Expr largest = largestScore(row);
    Expr sums = emit.loop(0, head.keys, lanes, emit.splat(0, lanes), [&](Expr key, Exprs sofar) {
      Expr numerator = numeratorAt(line + key, largest, Accuracy::Full);
      emit.store(numerator, line + key, {lanes});
      return ExprList{sofar[0] + numerator};
    })[0];
    return 1 / denominatorOf(sums);
  }

  Matrix keys, values;
};
} // namespace

/// Computes block `block` of the head's queries, of `blocks` equal ones. Keys may be rounded
/// to `keyBits`.
static void emitHead(KernelEmitter &emit, const Head &head, Expr block, const Dim &blocks,
                     std::optional<int> keyBits) {
  Expr blockRows =
      emit.divide(head.queries + emit.size(blocks * tileRows - 1), blocks * tileRows).first *
      tileRows;
  Expr begin = block * blockRows, end = min(begin + blockRows, head.queries);
  FloatKernel floats(emit, head);
  if (!keyBits || !multipliesWords(emit.target)) {
    floats.run(emit.scratch(floats.scratchSize()), begin, end);
    return;
  }
  std::unique_ptr<HeadKernel> words = createWordKernel(emit, head, *keyBits);
  Pointer scratch = emit.scratch(itc::max(floats.scratchSize(), words->scratchSize()));
  emit.when((head.queries >= leastQueriesForWords) & (head.keys <= mostKeysForWords),
            [&] { words->run(scratch, begin, end); }, [&] { floats.run(scratch, begin, end); });
}

/// The buffer of a result, with its heads before its queries.
static Buffer outputOf(KernelEmitter &emit, Value result) {
  Buffer output = emit.buffer(result);
  return {output.data, output.layout.transpose({0, 2, 1, 3})};
}

void codegen::emitAttention(KernelEmitter &emit, AttentionOp op) {
  const Shape &sizes = shapeOf(op.getQuery());
  const Dim &keys = shapeOf(op.getKey())[2];
  Dim blocks = blocksOf(sizes[2], sizes[0] * sizes[1]);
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
  emitHead(emit, head, task[1], blocks,
           op.getWords() ? std::optional(op.getBytes() ? 8 : 16) : std::nullopt);
}

void codegen::emitPackedAttention(KernelEmitter &emit, PackedAttentionOp op) {
  Buffer mask = emit.buffer(op.getMask()), starts = emit.buffer(op.getStarts());
  Layout plane = mask.layout;
  Dim blocks = blocksOf(plane.sizes[1], plane.sizes[0] * shapeOf(op.getQuery())[1]);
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
  emitHead(emit, head, task[2], blocks, op.getWords() ? std::optional(16) : std::nullopt);
}
