//===- Blends.cpp - Harder samples for a model that is sure of its own ----===//
//
// A classifier is sure of the data that it was trained on, and no rounding moves it there. Its
// KL on new data, where some decisions are close, can be a hundred times as large. Blends of two
// samples have such decisions.
//
//===----------------------------------------------------------------------===//

#include "itc/Compression/Judge.h"
#include "itc/Compression/Samples.h"
#include "itc/Support/Error.h"

using namespace itc;

/// Quantities are averaged, and ids are taken from the two by turns. The shape stays the first's.
static Tensor blend(const Tensor &first, const Tensor &second) {
  if (first.rank() == 0 || first.size() == 0 || second.size() == 0)
    return first;
  int64_t length = first.shape().back(), otherLength = second.shape().back();
  if (first.size() / length != second.size() / otherLength)
    return first;
  bool isQuantity = isFloat(first.type()) || first.type() == ElementType::U8;
  Tensor result = Tensor::fromBytes(first.type(), first.shape(), first.bytes());
  for (int64_t row = 0; row < first.size() / length; ++row)
    for (int64_t at = 0; at < std::min(length, otherLength); ++at) {
      int64_t own = row * length + at, other = row * otherLength + at;
      if (isQuantity)
        result.set(own, (first.at<double>(own) + second.at<double>(other)) / 2);
      // The last ids mark the end of a text.
      else if (at % 2 == 1 && at + 1 < std::min(length, otherLength))
        result.set(own, second.at<int64_t>(other));
    }
  return result;
}

/// Appends up to `count` blends of the entries, of those on which the model runs.
static int64_t appendBlends(DataSet &data, int64_t count, const Runner &model) {
  int64_t originals = data.size();
  for (int64_t index = 0; index < std::min(count, originals * (originals - 1)); ++index) {
    DataSet::Entry first = data.entries[index % originals];
    DataSet::Entry second = data.entries[(index + 1 + index / originals) % originals];
    DataSet::Entry entry{"a blend of " + first.source, [first, second] {
                           Stream stream = first.load(), other = second.load();
                           for (auto [own, partner] :
                                llvm::zip(stream.steps.front(), other.steps.front()))
                             own = blend(own, partner);
                           return stream;
                         }};
    try {
      entry.load().play(model);
      data.entries.push_back(entry);
    } catch (const Error &) { // NOLINT(bugprone-empty-catch): not every blend is a valid input.
    }
  }
  return data.size() - originals;
}

void Samples::addBlendsIfSure(const Runner &model, const Judge &judge) {
  constexpr int64_t enoughToTell = 96, mostBlends = 256;
  // Classifiers have more doubt than this about nearly any data that is new to them.
  constexpr double leastDoubt = 0.02;
  if (areGenerated || judge.outputs().front().criterion.metric != Metric::KL ||
      heldOut.entries.front().load().wiring->hasState())
    return;
  Judge tally = judge;
  DataSet some = fitting.spread(enoughToTell);
  some.forEach(
      [&](int64_t, const Stream &stream) { tally.addReference(stream, stream.record(model)); });
  if (tally.outputs().front().totals().uncertainty >= leastDoubt * static_cast<double>(some.size()))
    return;
  blends = appendBlends(heldOut, std::min(2 * heldOut.size(), mostBlends), model);
  probing = probing.spread(mostBlends / 2);
  appendBlends(probing, mostBlends, model);
}
