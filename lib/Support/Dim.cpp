//===- Dim.cpp - Sizes that depend on a model's free dimensions -----------===//

#include "itc/Support/Dim.h"

#include "itc/Support/Error.h"
#include "itc/Support/Limits.h"

using namespace itc;

using AtomRef = std::shared_ptr<const Dim::Atom>;

static bool atomBefore(const AtomRef &lhs, const AtomRef &rhs) { return lhs->text < rhs->text; }

/// Graded lexicographic order, which products preserve, as long division needs.
static bool termBefore(const Dim::Term &lhs, const Dim::Term &rhs) {
  if (lhs.atoms.size() != rhs.atoms.size())
    return lhs.atoms.size() > rhs.atoms.size();
  return std::ranges::lexicographical_compare(lhs.atoms, rhs.atoms, atomBefore);
}

static bool sameAtoms(const Dim::Term &lhs, const Dim::Term &rhs) {
  return !termBefore(lhs, rhs) && !termBefore(rhs, lhs);
}

static int64_t floorQuotient(int64_t lhs, int64_t rhs) {
  return lhs / rhs - (lhs % rhs != 0 && (lhs < 0) != (rhs < 0) ? 1 : 0);
}

/// Formulas can double with each node of a graph.
static void checkLength(size_t letters) {
  if (letters > limits::formulaLength)
    fail("the formula for a size grows past ", limits::formulaLength,
         " letters; fix the inputs' shapes with --shape");
}

static size_t lengthOf(const std::vector<Dim::Term> &terms) {
  size_t letters = 0;
  for (const Dim::Term &term : terms)
    for (const AtomRef &atom : term.atoms)
      letters += atom->text.size() + 1;
  return letters;
}

Dim::Dim(int64_t value) {
  if (value != 0)
    sum.push_back({value, {}});
}

Dim::Dim(std::vector<Term> terms) {
  std::ranges::sort(terms, termBefore);
  for (Term &term : terms) {
    if (sum.empty() || !sameAtoms(sum.back(), term))
      sum.push_back(std::move(term));
    else if (__builtin_add_overflow(sum.back().coefficient, term.coefficient,
                                    &sum.back().coefficient))
      fail("a size overflows 64 bits");
  }
  std::erase_if(sum, [](const Term &term) { return term.coefficient == 0; });
  checkLength(lengthOf(sum));
}

Dim Dim::symbol(const std::string &name) {
  return Dim(std::vector{Term{1, {std::make_shared<Atom>(Atom{Kind::Symbol, name, 0, 0})}}});
}

Dim Dim::atom(Kind kind, const Dim &lhs, const Dim &rhs) {
  const char *name = kind == Kind::FloorDiv ? "div" : kind == Kind::Min ? "min" : "max";
  std::string text = cat(name, "(", lhs, ", ", rhs, ")");
  return Dim(std::vector{Term{1, {std::make_shared<Atom>(Atom{kind, text, lhs, rhs})}}});
}

std::optional<int64_t> Dim::constant() const {
  if (sum.empty())
    return 0;
  if (sum.front().atoms.empty())
    return sum.front().coefficient;
  return std::nullopt;
}

const Dim::Atom *Dim::loneAtom() const {
  bool lone = sum.size() == 1 && sum[0].coefficient == 1 && sum[0].atoms.size() == 1;
  return lone ? sum[0].atoms[0].get() : nullptr;
}

std::optional<std::string> Dim::name() const {
  const Atom *atom = loneAtom();
  if (atom && atom->kind == Kind::Symbol)
    return atom->text;
  return std::nullopt;
}

static bool isNonNegativeAtom(const AtomRef &atom) {
  if (atom->kind == Dim::Kind::Max)
    return atom->lhs.isNonNegative() || atom->rhs.isNonNegative();
  return atom->lhs.isNonNegative() && atom->rhs.isNonNegative();
}

bool Dim::isNonNegative() const {
  auto isPositiveTerm = [](const Term &term) {
    return term.coefficient > 0 && std::ranges::all_of(term.atoms, isNonNegativeAtom);
  };
  if (std::ranges::all_of(sum, isPositiveTerm))
    return true;
  // Either operand bounds a subtracted minimum, or an added maximum, from below.
  for (const Term &term : sum) {
    if (term.atoms.size() != 1 ||
        term.atoms[0]->kind != (term.coefficient < 0 ? Kind::Min : Kind::Max))
      continue;
    Dim rest = *this - Dim(std::vector{term});
    return (rest + term.atoms[0]->lhs * term.coefficient).isNonNegative() ||
           (rest + term.atoms[0]->rhs * term.coefficient).isNonNegative();
  }
  return false;
}

std::optional<Dim> Dim::divideExactly(const Dim &divisor) const {
  if (divisor.sum.empty())
    return std::nullopt;
  const Term &lead = divisor.sum.front();
  Dim result;
  for (Dim rest = *this; !rest.sum.empty();) {
    const Term &top = rest.sum.front();
    if (top.coefficient % lead.coefficient != 0 ||
        !std::ranges::includes(top.atoms, lead.atoms, atomBefore))
      return std::nullopt;
    Term factor{top.coefficient / lead.coefficient, {}};
    std::ranges::set_difference(top.atoms, lead.atoms, std::back_inserter(factor.atoms),
                                atomBefore);
    Dim step(std::vector{factor});
    result = result + step;
    rest = rest - step * divisor;
  }
  return result;
}

Dim Dim::quotient(const Dim &lhs, const Dim &rhs) {
  if (rhs == 0)
    fail("a size is divided by zero");
  if (std::optional<Dim> exact = lhs.divideExactly(rhs))
    return *exact;
  std::optional<int64_t> divisor = rhs.constant();
  if (!divisor)
    return atom(Kind::FloorDiv, lhs, rhs);
  if (*divisor < 0)
    return quotient(lhs * -1, rhs * -1);

  // Whole multiples of the divisor move out of the quotient.
  std::vector<Term> whole, remainder;
  for (const Term &term : lhs.sum) {
    int64_t times = floorQuotient(term.coefficient, *divisor);
    whole.push_back({times, term.atoms});
    remainder.push_back({term.coefficient - times * *divisor, term.atoms});
  }
  Dim rest(remainder);
  if (rest.constant())
    return Dim(whole);
  // div(div(a, b) + c, d) is div(a + b c, b d): strided layers do not nest.
  Dim lead(std::vector{rest.sum.front()});
  const Atom *inner = lead.loneAtom();
  if (inner && inner->kind == Kind::FloorDiv && inner->rhs.constant() > 0)
    return Dim(whole) + quotient(inner->lhs + inner->rhs * (rest - lead), inner->rhs * rhs);
  return Dim(whole) + atom(Kind::FloorDiv, rest, rhs);
}

Dim Dim::apply(Kind kind, const Dim &lhs, const Dim &rhs) {
  if (kind == Kind::FloorDiv)
    return quotient(lhs, rhs);
  bool wantsLarger = kind == Kind::Max;
  if (lhs.constant() && rhs.constant())
    return (lhs.constant() > rhs.constant()) == wantsLarger ? lhs : rhs;
  if ((lhs - rhs).isNonNegative())
    return wantsLarger ? lhs : rhs;
  if ((rhs - lhs).isNonNegative())
    return wantsLarger ? rhs : lhs;
  return lhs.str() > rhs.str() ? atom(kind, lhs, rhs) : atom(kind, rhs, lhs);
}

int64_t Dim::estimate(int64_t size) const {
  auto combine = [](Kind kind, const Dim &lhs, const Dim &rhs) {
    return kind == Kind::FloorDiv && rhs == 0 ? lhs : apply(kind, lhs, rhs);
  };
  return evaluate<Dim>([](int64_t value) { return Dim(value); },
                       [&](const std::string &) { return Dim(size); }, combine)
      .constant()
      .value_or(0);
}

std::string Dim::str() const {
  std::string text;
  for (const Term &term : sum) {
    std::string factors = std::to_string(term.coefficient).substr(term.coefficient < 0 ? 1 : 0);
    for (const AtomRef &atom : term.atoms)
      factors = factors == "1" ? atom->text : cat(factors, " * ", atom->text);
    if (text.empty())
      text = term.coefficient < 0 ? "-" : "";
    else
      text += term.coefficient < 0 ? " - " : " + ";
    text += factors;
  }
  return text.empty() ? "0" : text;
}

namespace itc {

Dim operator+(const Dim &lhs, const Dim &rhs) {
  std::vector<Dim::Term> terms = lhs.sum;
  terms.insert(terms.end(), rhs.sum.begin(), rhs.sum.end());
  return Dim(std::move(terms));
}

Dim operator*(const Dim &lhs, const Dim &rhs) {
  checkLength(lhs.sum.size() * rhs.sum.size());
  std::vector<Dim::Term> terms;
  for (const Dim::Term &left : lhs.sum) {
    for (const Dim::Term &right : rhs.sum) {
      Dim::Term &term = terms.emplace_back();
      if (__builtin_mul_overflow(left.coefficient, right.coefficient, &term.coefficient))
        fail("a size overflows 64 bits");
      std::ranges::merge(left.atoms, right.atoms, std::back_inserter(term.atoms), atomBefore);
    }
  }
  return Dim(std::move(terms));
}

bool operator==(const Dim &lhs, const Dim &rhs) {
  return std::ranges::equal(lhs.sum, rhs.sum, [](const Dim::Term &left, const Dim::Term &right) {
    return left.coefficient == right.coefficient && sameAtoms(left, right);
  });
}

Dim product(std::span<const Dim> dims) {
  Dim result = 1;
  for (const Dim &dim : dims)
    result = result * dim;
  return result;
}

std::optional<Extents> toExtents(std::span<const Dim> shape) {
  Extents extents;
  for (const Dim &dim : shape) {
    std::optional<int64_t> extent = dim.constant();
    if (!extent)
      return std::nullopt;
    extents.push_back(*extent);
  }
  return extents;
}

} // namespace itc
