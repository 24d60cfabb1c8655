//===- ElementType.h - The types of tensor elements -----------------------===//

#pragma once

#include <cstdint>
#include <optional>
#include <ostream>
#include <string_view>
#include <type_traits>
#include <utility>

namespace itc {

/// The order is that of `itc_type` in the C API.
enum class ElementType : uint8_t { Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64 };

using Half = _Float16;

/// NumPy's name for the type.
std::string_view nameOf(ElementType type);
std::optional<ElementType> elementTypeNamed(std::string_view name);
/// NumPy's letter for the type's kind: one of `b`, `i`, `u` and `f`.
char kindOf(ElementType type);
std::optional<ElementType> elementTypeOf(char kind, int64_t bytes);
int64_t byteWidth(ElementType type);

inline bool isFloat(ElementType type) { return kindOf(type) == 'f'; }
inline bool isSignedInteger(ElementType type) { return kindOf(type) == 'i'; }
inline std::ostream &operator<<(std::ostream &os, ElementType type) { return os << nameOf(type); }

/// Calls `visitor` with a zero of the C++ type that stores `type`.
template <typename Visitor>
decltype(auto) dispatch(ElementType type, Visitor &&visitor) {
  switch (type) {
  case ElementType::Bool:
    return visitor(bool{});
  case ElementType::I8:
    return visitor(int8_t{});
  case ElementType::U8:
    return visitor(uint8_t{});
  case ElementType::I16:
    return visitor(int16_t{});
  case ElementType::U16:
    return visitor(uint16_t{});
  case ElementType::I32:
    return visitor(int32_t{});
  case ElementType::U32:
    return visitor(uint32_t{});
  case ElementType::I64:
    return visitor(int64_t{});
  case ElementType::U64:
    return visitor(uint64_t{});
  case ElementType::F16:
    return visitor(Half{});
  case ElementType::F32:
    return visitor(float{});
  case ElementType::F64:
    return visitor(double{});
  }
  std::unreachable();
}

} // namespace itc
