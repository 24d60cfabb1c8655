//===- WordAttention.cpp - Attention in 16-bit integers -------------------===//
//
// Each query, key and value is scaled by itself to a fixed length, so no scale comes from
// another token, and no sum can overflow. A value's scale goes into its weight. The matrices
// count in lanes, each of which holds two integers, or four bytes.
//
// Queries and keys may have 8 bits, and are then scaled by their largest element. Weights may not:
// the many small ones of a long sequence would round to zero.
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
static constexpr TileKind byteTile{.integer = true, .weights = ElementType::I8};
/// What is added to a query's bytes, which the tile takes to be unsigned.
static constexpr int64_t queryZero = 128;

namespace {
class WordKernel final : public HeadKernel {
public:
  WordKernel(KernelEmitter &emit, const Head &head, int keyBits)
      : HeadKernel(emit, head), roundsToBytes(keyBits == 8),
        // Without a dot product of four bytes, the same integers are faster as words.
        storesBytes(roundsToBytes && emit.target.dot == DotKind::Quads),
        scoreTile(storesBytes ? byteTile : wordTile),
        rowLanes(floorDiv(roundUp(depth, lanes), scoreTile.depthPerStep())) {
    declare(keyRows, head.mostKeys, rowLanes);
    declare(queries, tileRows, rowLanes);
    declare(keys, roundUp(rowLanes, lanes), keyStride);
    declare(values, ceilDiv(head.mostKeys, 2), featureStride);
    declare(weights, tileRows, keyStride);
    declare(steps, 3, keyStride);
  }

private:
  void pack() override;
  void attend(Expr first, Expr rows) override;

  Expr load(const Buffer &buffer, Expr row, Expr column, Lanes live);
  Expr largestOf(Expr vector) {
    return {emit, vector::ExtractOp::create(emit, largestLane(vector).getValue(), 0)};
  }
  /// The step at which a row of `buffer` has that length.
  Expr stepOf(const Buffer &buffer, Expr row, double length);
  /// `value * gain`, rounded, in the low half of each lane.
  Expr round(Expr value, Expr gain);
  /// The step at which a query or a key is rounded.
  Expr keyStepOf(const Buffer &buffer, Expr row);
  /// Stores the low bits of each lane as the tile's integers, and returns those.
  Expr storeFor(const TileKind &tile, Expr rounded, const Pointer &line, Expr position);
  /// Rounds a query or a key to `line`, with `zero` added, and returns the sum of the integers.
  Expr roundRow(const Buffer &buffer, Expr row, Expr step, int64_t zero, const Pointer &line);
  Expr scoreSteps() { return emit.size(ceilDiv(depth, scoreTile.depthPerStep())); }
  void packValues(Expr pair);
  /// Turns the products into weights, and leaves the factor for each row's sums in `factors`.
  void weigh(Expr first, Expr rows);
  /// Turns a row of scores into weights in floats, and returns the gain that rounds them.
  Expr exponentiate(Expr row);

  Pointer keySteps() const { return steps.row(0); }
  Pointer valueSteps() const { return steps.row(1); }
  /// What `queryZero` adds to each key's products.
  Pointer excesses() const { return steps.row(2).as(emit.getI32Type()); }

  const bool roundsToBytes, storesBytes;
  const TileKind scoreTile;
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

Expr WordKernel::keyStepOf(const Buffer &buffer, Expr row) {
  Expr step = stepOf(buffer, row, keyLength);
  if (!roundsToBytes)
    return step;
  Expr largest = emit.strips(
      emit.size(depth), lanes, emit.splat(0, lanes), [&](Expr column, Lanes live, Expr sofar) {
        return max(load(buffer, row, column, live).apply<math::AbsFOp>(), sofar);
      });
  // `step` is the less, unless the row is all zeros or has a NaN.
  return max(largestOf(largest) * (1.0 / INT8_MAX), step);
}

Expr WordKernel::storeFor(const TileKind &tile, Expr rounded, const Pointer &line, Expr position) {
  Type type = hir::toMLIRType(emit.getContext(), tile.weights);
  Expr integers = rounded.convert<arith::TruncIOp>(type);
  emit.store(integers, line.as(type) + position, {lanes});
  return integers.convert<arith::ExtSIOp>(emit.getI32Type());
}

Expr WordKernel::roundRow(const Buffer &buffer, Expr row, Expr step, int64_t zero,
                          const Pointer &line) {
  Expr gain = 1 / step;
  Expr sums = emit.strips(
      emit.size(depth), lanes, emit.splat(0, lanes, emit.getI32Type()),
      [&](Expr column, Lanes live, Expr sofar) {
        return sofar + storeFor(scoreTile, round(load(buffer, row, column, live), gain) + zero,
                                line, column);
      });
  return emit.reduceLanes(vector::CombiningKind::ADD, sums);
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
    Expr step = keyStepOf(head.key, key), sum = roundRow(head.key, key, step, 0, keyRows.row(key));
    emit.store(step, keySteps() + key);
    if (storesBytes)
      emit.store(sum * queryZero, excesses() + key);
  });
  packMatrix(emit, keyRows.data, 1, rowLanes, scoreSteps(), head.keys, keys.data, keys.stride);
  emit.loop(0, (head.keys + 1) / 2, 1, [&](Expr pair) { packValues(pair); });
  emit.store(0, valueSteps() + head.keys, {lanes});
}

Expr WordKernel::exponentiate(Expr row) {
  Pointer line = scores.row(row);
  Expr largest = largestScore(row);
  // The sums of the numerators and of the weights, and the largest weight.
  ExprList totals(3, emit.splat(1e-32, lanes));
  totals = emit.loop(0, head.keys, lanes, totals, [&](Expr key, Exprs sofar) {
    Expr numerator = numeratorAt(line + key, largest, Accuracy::Rough);
    Expr weight = numerator * emit.load(valueSteps() + key, {lanes});
    emit.store(weight, line + key, {lanes});
    return ExprList{sofar[0] + numerator, sofar[1] + weight, max(weight, sofar[2])};
  });
  Expr step = max(largestOf(totals[2]) * (1 / mostWeight),
                  emit.reduceLanes(vector::CombiningKind::ADD, totals[1]) * (1 / mostWeights));
  emit.store(step / denominatorOf(totals[0]), factors + row);
  return 1 / step;
}

void WordKernel::weigh(Expr first, Expr rows) {
  emit.loop(0, rows, 1, [&](Expr row) {
    Pointer products = scores.row(row).as(emit.getI32Type());
    Expr scale = emit.load(factors + row) * head.scale;
    maskScores(first, row, [&](Expr key, Expr bias) {
      Expr product = emit.load(products + key, {lanes});
      if (storesBytes)
        product = product - emit.load(excesses() + key, {lanes});
      return fma(emit.toFloat(product) * emit.load(keySteps() + key, {lanes}), scale, bias);
    });
  });
  Pointer gains = emit.stack(emit.getF32Type(), tileRows);
  emit.loop(0, rows, 1, [&](Expr row) { emit.store(exponentiate(row), gains + row); });
  emit.loop(0, rows, 1, [&](Expr row) {
    Expr gain = emit.load(gains + row);
    emit.loop(0, head.keys, lanes, [&](Expr key) {
      storeFor(wordTile, round(emit.load(scores.row(row) + key, {lanes}), gain), weights.row(row),
               key);
    });
  });
}

void WordKernel::attend(Expr first, Expr rows) {
  emit.loop(0, rows, 1, [&](Expr row) {
    Expr step = keyStepOf(head.query, first + row);
    roundRow(head.query, first + row, step, storesBytes ? queryZero : 0, queries.row(row));
    emit.store(step, factors + row);
  });
  multiply(scoreTile, rows, queries, scoreSteps(), keys, head.keys, scores);
  weigh(first, rows);
  multiply(wordTile, rows, weights, (head.keys + 1) / 2, values, emit.size(features), mixed);
  storeResults(first, rows, emit.getI32Type());
}

std::unique_ptr<HeadKernel> codegen::createWordKernel(KernelEmitter &emit, const Head &head,
                                                      int keyBits) {
  return std::make_unique<WordKernel>(emit, head, keyBits);
}
