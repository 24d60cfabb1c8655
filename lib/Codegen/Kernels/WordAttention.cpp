//===- WordAttention.cpp - Attention in 16-bit integers -------------------===//
//
// Each query, key and value is scaled by itself to a fixed length, so no scale comes from
// another token, and no sum can overflow. A value's scale goes into its weight. The matrices
// count in lanes, each of which holds two integers.
//
//===----------------------------------------------------------------------===//

#include "HeadKernel.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;

/// The lengths of the rounded vectors, the most for one weight, and the most for a row of them.
static constexpr double keyLength = 32000, valueLength = 8000, mostWeight = 32000,
                        mostWeights = 250000;
static constexpr TileKind wordTile{.integer = true, .weights = ElementType::I16};

namespace {
class WordKernel final : public HeadKernel {
public:
  WordKernel(KernelEmitter &emit, const Head &head)
      : HeadKernel(emit, head), rowLanes(floorDiv(roundUp(depth, lanes), 2)) {
    declare(keyRows, head.mostKeys, rowLanes);
    declare(queries, tileRows, rowLanes);
    declare(keys, roundUp(rowLanes, lanes), keyStride);
    declare(values, ceilDiv(head.mostKeys, 2), featureStride);
    declare(weights, tileRows, keyStride);
    declare(steps, 2, keyStride);
  }

private:
  void pack() override;
  void attend(Expr first, Expr rows) override;

  Expr load(const Buffer &buffer, Expr row, Expr column, Lanes live);
  /// The step at which a row of `buffer` has that length.
  Expr stepOf(const Buffer &buffer, Expr row, double length);
  /// `value * gain`, rounded, in the low half of each lane.
  Expr round(Expr value, Expr gain);
  void storeWords(Expr rounded, const Pointer &line, Expr position);
  /// Rounds a query or a key to `line`, and returns its step.
  Expr roundRow(const Buffer &buffer, Expr row, const Pointer &line);
  void packValues(Expr pair);
  /// Turns the products into weights, and leaves the factor for each row's sums in `factors`.
  void weigh(Expr first, Expr rows);
  /// Turns a row of scores into weights in floats, and returns the gain that rounds them.
  Expr exponentiate(Expr row);

  Pointer keySteps() const { return steps.row(0); }
  Pointer valueSteps() const { return steps.row(1); }

  const Dim rowLanes;
  Matrix keyRows, queries, keys, values, weights, steps;
};
} // namespace

Expr WordKernel::load(const Buffer &buffer, Expr row, Expr column, Lanes live) {
  const Dim &stride = buffer.layout.strides[3];
  return emit.load(rowOf(buffer, row) + column * emit.size(stride), live, stride);
}

Expr WordKernel::stepOf(const Buffer &buffer, Expr row, double length) {
  Expr squares = emit.strips(emit.size(buffer.layout.sizes[3]), lanes, emit.splat(1e-30, lanes),
                             [&](Expr column, Lanes live, Expr sofar) {
                               Expr value = load(buffer, row, column, live);
                               return fma(value, value, sofar);
                             });
  return emit.reduceLanes(vector::CombiningKind::ADD, squares).apply<math::SqrtOp>() * (1 / length);
}

Expr WordKernel::round(Expr value, Expr gain) {
  // The low bits of this sum are the nearest integer, and NaN does no harm.
  return fma(value, gain, 0x1.8p23).convert<arith::BitcastOp>(emit.getI32Type());
}

void WordKernel::storeWords(Expr rounded, const Pointer &line, Expr position) {
  Type word = emit.getI16Type();
  emit.store(rounded.convert<arith::TruncIOp>(word), line.as(word) + position, {lanes});
}

Expr WordKernel::roundRow(const Buffer &buffer, Expr row, const Pointer &line) {
  Expr step = stepOf(buffer, row, keyLength), gain = 1 / step;
  emit.strips(emit.size(depth), lanes, [&](Expr column, Lanes live) {
    storeWords(round(load(buffer, row, column, live), gain), line, column);
  });
  return step;
}

void WordKernel::packValues(Expr pair) {
  // A last key that is alone is paired with itself, at no weight.
  ExprList rows{pair * 2, min(pair * 2 + 1, head.keys - 1)}, gains;
  for (const Expr &row : rows) {
    Expr step = stepOf(head.value, row, valueLength);
    emit.store(step, valueSteps() + row);
    gains.push_back(1 / step);
  }
  emit.strips(emit.size(features), lanes, [&](Expr feature, Lanes live) {
    auto half = [&](size_t which) {
      return round(load(head.value, rows[which], feature, live), gains[which]);
    };
    Expr both = (half(0) & 0xFFFF) | Expr::combine<arith::ShLIOp>(half(1), 16);
    emit.store(both, values.row(pair).as(emit.getI32Type()) + feature, {lanes});
  });
}

void WordKernel::pack() {
  emit.loop(0, head.keys, 1, [&](Expr key) {
    emit.store(roundRow(head.key, key, keyRows.row(key)), keySteps() + key);
  });
  packMatrix(emit, keyRows.data, 1, rowLanes, emit.size(ceilDiv(depth, 2)), head.keys, keys.data,
             keys.stride);
  emit.loop(0, (head.keys + 1) / 2, 1, [&](Expr pair) { packValues(pair); });
  emit.store(0, valueSteps() + head.keys, {lanes});
}

Expr WordKernel::exponentiate(Expr row) {
  Pointer line = scores.row(row);
  Expr largest = largestScore(row);
  // The sums of the numerators and of the weights, and the largest weight.
  ExprList totals(3, emit.splat(1e-32, lanes));
  totals = emit.loop(0, head.keys, lanes, totals, [&](Expr key, Exprs sofar) {
    Expr numerator = numeratorAt(line + key, largest);
    Expr weight = numerator * emit.load(valueSteps() + key, {lanes});
    emit.store(weight, line + key, {lanes});
    return ExprList{sofar[0] + numerator, sofar[1] + weight, max(weight, sofar[2])};
  });
  Expr heaviest(emit, vector::ExtractOp::create(emit, largestLane(totals[2]).getValue(), 0));
  Expr step = max(heaviest * (1 / mostWeight),
                  emit.reduceLanes(vector::CombiningKind::ADD, totals[1]) * (1 / mostWeights));
  emit.store(step / denominatorOf(totals[0]), factors + row);
  return 1 / step;
}

void WordKernel::weigh(Expr first, Expr rows) {
  emit.loop(0, rows, 1, [&](Expr row) {
    Pointer products = scores.row(row).as(emit.getI32Type());
    Expr scale = emit.load(factors + row) * head.scale;
    maskScores(first, row, [&](Expr key, Expr bias) {
      Expr product = emit.toFloat(emit.load(products + key, {lanes}));
      return fma(product * emit.load(keySteps() + key, {lanes}), scale, bias);
    });
  });
  Pointer gains = emit.stack(emit.getF32Type(), tileRows);
  emit.loop(0, rows, 1, [&](Expr row) { emit.store(exponentiate(row), gains + row); });
  emit.loop(0, rows, 1, [&](Expr row) {
    Expr gain = emit.load(gains + row);
    emit.loop(0, head.keys, lanes, [&](Expr key) {
      storeWords(round(emit.load(scores.row(row) + key, {lanes}), gain), weights.row(row), key);
    });
  });
}

void WordKernel::attend(Expr first, Expr rows) {
  emit.loop(0, rows, 1, [&](Expr row) {
    emit.store(roundRow(head.query, first + row, queries.row(row)), factors + row);
  });
  multiply(wordTile, rows, queries, emit.size(ceilDiv(depth, 2)), keys, head.keys, scores);
  weigh(first, rows);
  multiply(wordTile, rows, weights, (head.keys + 1) / 2, values, emit.size(features), mixed);
  storeResults(first, rows, emit.getI32Type());
}

std::unique_ptr<HeadKernel> codegen::createWordKernel(KernelEmitter &emit, const Head &head) {
  return std::make_unique<WordKernel>(emit, head);
}
