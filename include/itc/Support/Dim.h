//===- Dim.h - Sizes that depend on a model's free dimensions -------------===//

#pragma once

#include "itc/Support/Tensor.h"

#include <map>
#include <string>

namespace itc {

/// An integer polynomial whose variables are *atoms*: a named free dimension,
/// which is never negative, or the floor quotient, minimum or maximum of two
/// other `Dim`s. The form is canonical, so `==` proves equality; `!=` means only
/// that equality is not proven.
class Dim {
public:
  enum class Kind : uint8_t { Symbol, FloorDiv, Min, Max };
  struct Atom;
  /// A coefficient times a product of atoms, sorted by their text.
  struct Term {
    int64_t coefficient;
    std::vector<std::shared_ptr<const Atom>> atoms;
  };

  Dim(int64_t value = 0);
  static Dim symbol(const std::string &name);

  std::optional<int64_t> constant() const;
  /// The name, if this is a lone symbol.
  std::optional<std::string> name() const;
  /// Whether this is provably at least zero.
  bool isNonNegative() const;
  /// The quotient, if the division provably leaves no remainder.
  std::optional<Dim> divideExactly(const Dim &divisor) const;
  /// The terms, by falling degree.
  const std::vector<Term> &terms() const { return sum; }
  std::string str() const;

  /// Computes the value in any algebra: `T` has `+` and `*`, `number` makes a `T`
  /// from an integer, `lookup` from a name, and `combine(kind, lhs, rhs)` from an
  /// atom's operands.
  template <typename T, typename Number, typename Lookup, typename Combine>
  T evaluate(const Number &number, const Lookup &lookup, const Combine &combine) const;
  /// The value when every free dimension is `size`, to compare costs by.
  int64_t estimate(int64_t size = 32) const;

  friend Dim operator+(const Dim &lhs, const Dim &rhs);
  friend Dim operator*(const Dim &lhs, const Dim &rhs);
  friend Dim operator-(const Dim &lhs, const Dim &rhs) { return lhs + rhs * -1; }
  friend bool operator==(const Dim &lhs, const Dim &rhs);
  friend std::ostream &operator<<(std::ostream &os, const Dim &dim) { return os << dim.str(); }

  /// Applies the operation of any `kind` but `Symbol`.
  static Dim apply(Kind kind, const Dim &lhs, const Dim &rhs);

private:
  explicit Dim(std::vector<Term> terms);
  static Dim atom(Kind kind, const Dim &lhs, const Dim &rhs);
  static Dim quotient(const Dim &lhs, const Dim &rhs);
  const Atom *loneAtom() const;

  std::vector<Term> sum;
};

struct Dim::Atom {
  Kind kind;
  /// A symbol's name, or else the printed expression.
  std::string text;
  Dim lhs, rhs;
};

template <typename T, typename Number, typename Lookup, typename Combine>
T Dim::evaluate(const Number &number, const Lookup &lookup, const Combine &combine) const {
  T total = number(0);
  for (const Term &term : sum) {
    T product = number(term.coefficient);
    for (const auto &atom : term.atoms)
      product = product * (atom->kind == Kind::Symbol
                               ? lookup(atom->text)
                               : combine(atom->kind, atom->lhs.evaluate<T>(number, lookup, combine),
                                         atom->rhs.evaluate<T>(number, lookup, combine)));
    total = total + product;
  }
  return total;
}

inline Dim floorDiv(const Dim &lhs, const Dim &rhs) {
  return Dim::apply(Dim::Kind::FloorDiv, lhs, rhs);
}
/// `rhs` must be positive.
inline Dim ceilDiv(const Dim &lhs, const Dim &rhs) { return floorDiv(lhs + rhs - 1, rhs); }
inline Dim min(const Dim &lhs, const Dim &rhs) { return Dim::apply(Dim::Kind::Min, lhs, rhs); }
inline Dim max(const Dim &lhs, const Dim &rhs) { return Dim::apply(Dim::Kind::Max, lhs, rhs); }

using Shape = std::vector<Dim>;

Dim product(std::span<const Dim> dims);
inline Shape toShape(std::span<const int64_t> extents) { return {extents.begin(), extents.end()}; }
/// The extents, if all are constant.
std::optional<Extents> toExtents(std::span<const Dim> shape);

} // namespace itc
