//===- RowUse.cpp - How often the rows of a table will be looked up -------===//
//
// The rows that were seen once stand for those that were not seen: there are as many lookups of
// the one kind as of the other (Good and Turing). They also show where in the table such lookups
// fall, since vocabularies are mostly sorted by frequency.
//
//===----------------------------------------------------------------------===//

#include "itc/Numerics/RowUse.h"

#include <algorithm>
#include <numeric>

/// However well the samples cover themselves, other data has other tokens and longer texts.
static constexpr double leastUnseenShare = 0.4;
/// Of the unseen lookups, this share is spread over all rows alike.
static constexpr double evenShare = 0.4;
static constexpr size_t stretches = 32;

std::vector<double> itc::predictRowUse(std::span<const double> counts) {
  size_t length = (counts.size() + stretches - 1) / stretches;
  std::vector<double> shares;
  for (size_t first = 0; first < counts.size(); first += length) {
    std::span<const double> stretch =
        counts.subspan(first, std::min(length, counts.size() - first));
    // The extra one keeps a handful of rows from deciding.
    auto seenOnce = static_cast<double>(std::ranges::count(stretch, 1) + 1);
    shares.resize(first + stretch.size(), seenOnce / static_cast<double>(length));
  }
  double total = std::reduce(counts.begin(), counts.end());
  double nearby = std::reduce(shares.begin(), shares.end());
  double unseen = total > 0 ? std::max(static_cast<double>(std::ranges::count(counts, 1)) / total,
                                       leastUnseenShare)
                            : 1;
  for (size_t row = 0; row < counts.size(); ++row)
    shares[row] = (1 - unseen) * counts[row] / std::max(total, 1.0) +
                  unseen * (evenShare / static_cast<double>(counts.size()) +
                            (1 - evenShare) * shares[row] / nearby);
  return shares;
}
