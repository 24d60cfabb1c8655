//===- SpreadClasses.h - Which frequency table codes which weight ---------===//

#pragma once

#include "itc/Support/Tensor.h"

namespace itc {

/// The spread of a layer's integers is close to a factor for the row times one for
/// the column. A class is the rounded logarithm of such a factor, so elements whose
/// two classes have the same sum are distributed alike and can share a table.
struct SpreadClasses {
  /// No class is further from 0.
  static constexpr int limit = 24;

  /// Every row and column in class 0, for a single table.
  static SpreadClasses uniform(int64_t rows, int64_t columns);
  /// Measures an int8 matrix that is not empty.
  static SpreadClasses measure(const Tensor &matrix);

  /// Fills in the table of each element from the flat index `first` on.
  void selectTables(size_t first, std::span<uint8_t> tableIndices) const;

  std::vector<int8_t> rows;
  std::vector<int8_t> columns;
  /// The sum of classes that table 0 is for. Sums beyond the tables take the nearest.
  int firstSum = 0;
  int tableCount = 1;
};

} // namespace itc
