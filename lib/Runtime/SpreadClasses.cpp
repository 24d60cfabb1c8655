//===- SpreadClasses.cpp - Which frequency table codes which weight -------===//

#include "SpreadClasses.h"

#include <cmath>
#include <numeric>

using namespace itc;

/// The classes of `spreads`, relative to their mean.
static std::vector<int8_t> classify(std::span<const float> spreads) {
  // Finer classes fit better, but cost more to store and need more tables.
  constexpr double classesPerOctave = 3;
  constexpr double limit = SpreadClasses::limit;
  double mean =
      std::reduce(spreads.begin(), spreads.end(), 0.0) / static_cast<double>(spreads.size());
  std::vector<int8_t> classes(spreads.size());
  if (mean > 0)
    std::ranges::transform(spreads, classes.begin(), [&](float spread) {
      return static_cast<int8_t>(
          std::lround(std::clamp(classesPerOctave * std::log2(spread / mean), -limit, limit)));
    });
  return classes;
}

SpreadClasses SpreadClasses::uniform(int64_t rows, int64_t columns) {
  return {std::vector<int8_t>(rows), std::vector<int8_t>(columns)};
}

SpreadClasses SpreadClasses::measure(const Tensor &matrix) {
  // Keeps the few ones of a nearly empty row from ruling their columns.
  constexpr float leastSpread = 0.25F;
  size_t width = matrix.shape()[1];
  std::vector<float> rowSpreads(matrix.shape()[0]), columnSpreads(width);
  for (size_t row = 0; row < rowSpreads.size(); ++row) {
    std::span<const int8_t> values = matrix.values<const int8_t>().subspan(row * width, width);
    int64_t total = 0;
    for (int8_t value : values)
      total += std::abs(value);
    rowSpreads[row] = static_cast<float>(total) / static_cast<float>(width);
    float weight = 1 / (rowSpreads[row] + leastSpread);
    for (size_t column = 0; column < width; ++column)
      columnSpreads[column] += weight * static_cast<float>(std::abs(values[column]));
  }
  return {classify(rowSpreads), classify(columnSpreads)};
}

void SpreadClasses::selectTables(size_t first, std::span<uint8_t> tableIndices) const {
  // Sixteen bits hold any sum, and vectorize on every processor.
  auto lastTable = static_cast<int16_t>(tableCount - 1);
  size_t column = first % columns.size();
  for (size_t row = first / columns.size(); !tableIndices.empty(); ++row, column = 0) {
    size_t count = std::min(columns.size() - column, tableIndices.size());
    int offset = rows[row] - firstSum;
    std::ranges::transform(
        std::span(columns).subspan(column, count), tableIndices.begin(), [=](int8_t columnClass) {
          return std::clamp<int16_t>(static_cast<int16_t>(offset + columnClass), 0, lastTable);
        });
    tableIndices = tableIndices.subspan(count);
  }
}
