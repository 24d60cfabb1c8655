//===- ElementType.cpp - The types of tensor elements ---------------------===//

#include "itc/Support/ElementType.h"

#include <algorithm>
#include <array>

using namespace itc;

namespace {
struct Row {
  std::string_view name;
  char kind;
  int64_t bytes;
};
} // namespace

static constexpr std::array<Row, 12> table{{{"bool", 'b', 1},
                                            {"int8", 'i', 1},
                                            {"uint8", 'u', 1},
                                            {"int16", 'i', 2},
                                            {"uint16", 'u', 2},
                                            {"int32", 'i', 4},
                                            {"uint32", 'u', 4},
                                            {"int64", 'i', 8},
                                            {"uint64", 'u', 8},
                                            {"float16", 'f', 2},
                                            {"float32", 'f', 4},
                                            {"float64", 'f', 8}}};

template <typename Predicate>
static std::optional<ElementType> findType(Predicate matches) {
  const auto *row = std::ranges::find_if(table, matches);
  if (row == table.end())
    return std::nullopt;
  return static_cast<ElementType>(row - table.begin());
}

std::string_view itc::nameOf(ElementType type) { return table[static_cast<size_t>(type)].name; }
char itc::kindOf(ElementType type) { return table[static_cast<size_t>(type)].kind; }
int64_t itc::byteWidth(ElementType type) { return table[static_cast<size_t>(type)].bytes; }

std::optional<ElementType> itc::elementTypeNamed(std::string_view name) {
  return findType([&](const Row &row) { return row.name == name; });
}

std::optional<ElementType> itc::elementTypeOf(char kind, int64_t bytes) {
  return findType([&](const Row &row) { return row.kind == kind && row.bytes == bytes; });
}
