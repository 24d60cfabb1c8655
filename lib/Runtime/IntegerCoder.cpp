//===- IntegerCoder.cpp - Entropy coding of a layer's integers ------------===//

#include "Coders.h"
#include "Rans.h"
#include "SpreadClasses.h"
#include "TrellisRows.h"

#include <numeric>

using namespace itc;

static constexpr int largestSum = 2 * SpreadClasses::limit;
static constexpr int mostTables = 2 * largestSum + 1;

namespace {
enum class Order : uint8_t { Forward, Backward };

/// What the stream holds of a matrix: its integers, halved in the rows that are on the trellis.
struct Symbols {
  explicit Symbols(const Tensor &integers);

  /// Odd integers on the trellis have tables of their own.
  int variants() const { return onTrellis.empty() ? 1 : 2; }

  Tensor integers, matrix;
  /// 1 or 0 for each row, or empty if none is.
  std::vector<int8_t> onTrellis;
};

/// One way to code a matrix.
struct Plan {
  SpreadClasses classes;
  std::vector<FrequencyTable> tables;
  /// The stored form of `classes`.
  ByteWriter header;
  double bits = 0;
};
} // namespace

Symbols::Symbols(const Tensor &integers) : integers(integers), matrix(integers) {
  int64_t rows = integers.shape()[0];
  if (rows == 1)
    return;
  Tensor halved = Tensor::fromBytes(integers.type(), integers.shape(), integers.bytes());
  TrellisColumns columns(integers.shape()[1]);
  for (int64_t row = 0; row < rows; ++row) {
    std::span<int8_t> values = halved.rows(row, 1).values<int8_t>();
    columns.startRow(row);
    if (onTrellis.emplace_back(columns.admits(values)))
      columns.halve(values);
  }
  // A few short rows fit by chance, and do not repay the flags and the second tables.
  constexpr int64_t leastBitsSaved = 4096;
  if (std::ranges::count(onTrellis, 1) * integers.shape()[1] >= std::max(leastBitsSaved, 2 * rows))
    matrix = halved;
  else
    onTrellis.clear();
}

/// Calls `body(row, values, tableIndices)` for pieces of `matrix` that fit the cache. With
/// variants a piece is one row, and the indices are those of the first variant.
template <typename Body>
static void forEachBatch(const Tensor &matrix, const SpreadClasses &classes, int variants,
                         Order order, Body body) {
  size_t batchSize = variants > 1 ? matrix.shape()[1] : 1024 * ransLanes;
  std::span<uint8_t> values = matrix.values<uint8_t>();
  std::vector<uint8_t> storage(batchSize);
  size_t batches = (values.size() + batchSize - 1) / batchSize;
  for (size_t turn = 0; turn < batches; ++turn) {
    size_t batch = order == Order::Forward ? turn : batches - 1 - turn, first = batch * batchSize;
    std::span<uint8_t> tableIndices(storage.data(), std::min(batchSize, values.size() - first));
    classes.selectTables(first, tableIndices);
    for (uint8_t &index : tableIndices)
      index *= variants;
    body(static_cast<int64_t>(batch), values.subspan(first, tableIndices.size()), tableIndices);
  }
}

static void selectVariants(std::span<uint8_t> tableIndices, std::span<const uint8_t> parities) {
  for (size_t index = 0; index < tableIndices.size(); ++index)
    tableIndices[index] |= parities[index] & 1;
}

/// Calls `body(values, tableIndices)` for each batch that is to be encoded.
template <typename Body>
static void forEachBatch(const Symbols &symbols, const SpreadClasses &classes, Order order,
                         Body body) {
  forEachBatch(symbols.matrix, classes, symbols.variants(), order,
               [&](int64_t row, auto values, auto tableIndices) {
                 if (symbols.variants() > 1 && symbols.onTrellis[row])
                   selectVariants(tableIndices, symbols.integers.rows(row, 1).values<uint8_t>());
                 body(values, tableIndices);
               });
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
static std::vector<Histogram> countByTable(const Symbols &symbols, SpreadClasses &classes) {
  constexpr int64_t leastValues = 500;
  std::ptrdiff_t variants = symbols.variants();
  classes.firstSum = -largestSum;
  classes.tableCount = mostTables;
  std::vector<Histogram> all(mostTables * variants);
  forEachBatch(symbols, classes, Order::Forward, [&](auto values, auto tableIndices) {
    for (size_t index = 0; index < values.size(); ++index)
      ++all[tableIndices[index]][values[index]];
  });

  auto isRare = [&](int sum) {
    return std::reduce(all[sum * variants].begin(), all[sum * variants].end()) < leastValues;
  };
  auto merge = [&](int from, int into) {
    for (int variant = 0; variant < variants; ++variant)
      all[into * variants + variant] =
          pooled(all[into * variants + variant], all[from * variants + variant]);
  };
  int first = 0, last = mostTables - 1;
  for (; first < last && isRare(first); ++first)
    merge(first, first + 1);
  for (; first < last && isRare(last); --last)
    merge(last, last - 1);
  classes.firstSum += first;
  classes.tableCount = last - first + 1;
  return {all.begin() + first * variants, all.begin() + (last + 1) * variants};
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
static Plan choosePlan(const Symbols &symbols) {
  const Tensor &matrix = symbols.matrix;
  SpreadClasses none = SpreadClasses::uniform(matrix.shape()[0], matrix.shape()[1]);
  if (none.rows.size() == 1)
    return makePlan(none, countByTable(symbols, none));

  SpreadClasses both = SpreadClasses::measure(matrix);
  SpreadClasses rowsOnly{both.rows, none.columns};
  std::vector<Histogram> byRow = countByTable(symbols, rowsOnly);
  std::vector<Histogram> byBoth = countByTable(symbols, both);
  std::vector<Histogram> overall(symbols.variants());
  for (size_t table = 0; table < byRow.size(); ++table)
    overall[table % overall.size()] = pooled(overall[table % overall.size()], byRow[table]);
  std::array plans{makePlan(none, overall), makePlan(rowsOnly, byRow), makePlan(both, byBoth)};
  return std::move(*std::ranges::min_element(plans, {}, &Plan::bits));
}

//===----------------------------------------------------------------------===//
// Coding
//===----------------------------------------------------------------------===//

void itc::encodeIntegers(ByteWriter &out, const Tensor &matrix) {
  Symbols symbols(matrix);
  if (matrix.shape()[0] > 1)
    out.number(symbols.variants() - 1);
  if (symbols.variants() > 1)
    encodeIntegers(out, asRow(symbols.onTrellis));
  Plan plan = choosePlan(symbols);
  out.raw(plan.header.bytes());
  for (const FrequencyTable &table : plan.tables)
    table.write(out);
  RansEncoder encoder(plan.tables, matrix.size());
  forEachBatch(symbols, plan.classes, Order::Backward,
               std::bind_front(&RansEncoder::prepend, &encoder));
  encoder.finish(out);
}

void itc::decodeIntegers(ByteReader &in, const Tensor &matrix) {
  int64_t rows = matrix.shape()[0];
  int variants = rows > 1 ? 1 + static_cast<int>(in.number(1)) : 1;
  std::vector<int8_t> onTrellis(variants > 1 ? rows : 0);
  if (variants > 1)
    decodeIntegers(in, asRow(onTrellis));
  SpreadClasses classes = readClasses(in, rows, matrix.shape()[1]);
  std::vector<FrequencyTable> tables;
  std::generate_n(std::back_inserter(tables), classes.tableCount * variants,
                  [&] { return FrequencyTable::read(in); });
  RansDecoder decoder(tables, in);
  TrellisColumns columns(matrix.shape()[1]);
  forEachBatch(matrix, classes, variants, Order::Forward,
               [&](int64_t row, auto values, auto tableIndices) {
                 columns.startRow(row);
                 bool isHalved = variants > 1 && onTrellis[row] != 0;
                 if (isHalved)
                   selectVariants(tableIndices, columns.parities());
                 decoder.decode(values, tableIndices);
                 if (isHalved)
                   columns.restore({reinterpret_cast<int8_t *>(values.data()), values.size()});
               });
  decoder.finish();
}
