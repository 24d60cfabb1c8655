//===- IntegerCoder.cpp - Entropy coding of a layer's integers ------------===//

#include "Coders.h"
#include "Rans.h"
#include "SpreadClasses.h"

#include <numeric>

using namespace itc;

static constexpr int largestSum = 2 * SpreadClasses::limit;
static constexpr int mostTables = 2 * largestSum + 1;

namespace {
enum class Order : uint8_t { Forward, Backward };

/// One way to code a matrix.
struct Plan {
  SpreadClasses classes;
  std::vector<FrequencyTable> tables;
  /// The stored form of `classes`.
  ByteWriter header;
  double bits = 0;
};
} // namespace

/// Calls `body(values, tableIndices)` for pieces of `matrix` that fit the cache.
template <typename Body>
static void forEachBatch(const Tensor &matrix, const SpreadClasses &classes, Order order,
                         Body body) {
  constexpr size_t batchSize = 1024 * ransLanes;
  std::array<uint8_t, batchSize> storage{};
  std::span<uint8_t> values = matrix.values<uint8_t>();
  size_t batches = (values.size() + batchSize - 1) / batchSize;
  for (size_t turn = 0; turn < batches; ++turn) {
    size_t first = batchSize * (order == Order::Forward ? turn : batches - 1 - turn);
    std::span<uint8_t> tableIndices(storage.data(), std::min(batchSize, values.size() - first));
    classes.selectTables(first, tableIndices);
    body(values.subspan(first, tableIndices.size()), tableIndices);
  }
}

//===----------------------------------------------------------------------===//
// Classes
//
// A list of classes is coded as a matrix of one row, which has no classes itself.
//===----------------------------------------------------------------------===//

static Tensor asRow(const std::vector<int8_t> &classes) {
  return {ElementType::I8, {1, std::ssize(classes)}, classes.data()};
}

static void writeClasses(ByteWriter &out, const SpreadClasses &classes) {
  out.number(classes.tableCount - 1);
  if (classes.tableCount == 1)
    return;
  out.number(classes.firstSum + largestSum);
  for (const std::vector<int8_t> *list : {&classes.rows, &classes.columns}) {
    bool stored = std::ranges::count(*list, 0) != std::ssize(*list);
    out.number(stored ? 1 : 0);
    if (stored)
      encodeIntegers(out, asRow(*list));
  }
}

static SpreadClasses readClasses(ByteReader &in, int64_t rows, int64_t columns) {
  SpreadClasses classes = SpreadClasses::uniform(rows, columns);
  classes.tableCount = 1 + static_cast<int>(in.number(rows == 1 ? 0 : mostTables - 1));
  if (classes.tableCount == 1)
    return classes;
  classes.firstSum = static_cast<int>(in.number(mostTables - 1)) - largestSum;
  for (std::vector<int8_t> *list : {&classes.rows, &classes.columns})
    if (in.number(1) == 1)
      decodeIntegers(in, asRow(*list));
  return classes;
}

//===----------------------------------------------------------------------===//
// Planning
//===----------------------------------------------------------------------===//

static Histogram pooled(Histogram lhs, const Histogram &rhs) {
  std::ranges::transform(lhs, rhs, lhs.begin(), std::plus());
  return lhs;
}

/// Counts the values under each sum of classes, and narrows the range of tables
/// until the outermost ones have enough values to pay for themselves.
static std::vector<Histogram> countByTable(const Tensor &matrix, SpreadClasses &classes) {
  constexpr int64_t leastValues = 500;
  classes.firstSum = -largestSum;
  classes.tableCount = mostTables;
  std::vector<Histogram> all(mostTables);
  forEachBatch(matrix, classes, Order::Forward, [&](auto values, auto tableIndices) {
    for (size_t index = 0; index < values.size(); ++index)
      ++all[tableIndices[index]][values[index]];
  });

  auto isRare = [](const Histogram &counts) {
    return std::reduce(counts.begin(), counts.end()) < leastValues;
  };
  int first = 0, last = mostTables - 1;
  for (; first < last && isRare(all[first]); ++first)
    all[first + 1] = pooled(all[first + 1], all[first]);
  for (; first < last && isRare(all[last]); --last)
    all[last - 1] = pooled(all[last - 1], all[last]);
  classes.firstSum += first;
  classes.tableCount = last - first + 1;
  return {all.begin() + first, all.begin() + last + 1};
}

static Plan makePlan(const SpreadClasses &classes, std::span<const Histogram> histograms) {
  Plan plan{classes};
  writeClasses(plan.header, classes);
  plan.bits = 8.0 * static_cast<double>(plan.header.bytes().size());
  for (const Histogram &histogram : histograms)
    plan.bits += plan.tables.emplace_back(FrequencyTable::fit(histogram)).cost(histogram);
  return plan;
}

/// The smallest of: one table, classes of rows, and classes of rows and columns.
static Plan choosePlan(const Tensor &matrix) {
  SpreadClasses none = SpreadClasses::uniform(matrix.shape()[0], matrix.shape()[1]);
  if (none.rows.size() == 1)
    return makePlan(none, countByTable(matrix, none));

  SpreadClasses both = SpreadClasses::measure(matrix);
  SpreadClasses rowsOnly{both.rows, none.columns};
  std::vector<Histogram> byRow = countByTable(matrix, rowsOnly);
  std::vector<Histogram> byBoth = countByTable(matrix, both);
  Histogram overall = std::accumulate(byRow.begin(), byRow.end(), Histogram{}, pooled);
  std::array plans{makePlan(none, {&overall, 1}), makePlan(rowsOnly, byRow),
                   makePlan(both, byBoth)};
  return std::move(*std::ranges::min_element(plans, {}, &Plan::bits));
}

//===----------------------------------------------------------------------===//
// Coding
//===----------------------------------------------------------------------===//

void itc::encodeIntegers(ByteWriter &out, const Tensor &matrix) {
  Plan plan = choosePlan(matrix);
  out.raw(plan.header.bytes());
  for (const FrequencyTable &table : plan.tables)
    table.write(out);
  RansEncoder encoder(plan.tables, matrix.size());
  forEachBatch(matrix, plan.classes, Order::Backward,
               std::bind_front(&RansEncoder::prepend, &encoder));
  encoder.finish(out);
}

void itc::decodeIntegers(ByteReader &in, const Tensor &matrix) {
  SpreadClasses classes = readClasses(in, matrix.shape()[0], matrix.shape()[1]);
  std::vector<FrequencyTable> tables;
  std::generate_n(std::back_inserter(tables), classes.tableCount,
                  [&] { return FrequencyTable::read(in); });
  RansDecoder decoder(tables, in);
  forEachBatch(matrix, classes, Order::Forward, std::bind_front(&RansDecoder::decode, &decoder));
  decoder.finish();
}
