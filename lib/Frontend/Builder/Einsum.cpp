//===- Einsum.cpp - Einstein sums as matrix products ----------------------===//

#include "itc/Frontend/Operations.h"
#include "itc/Support/Error.h"

#include "llvm/ADT/StringExtras.h"

namespace itc::frontend {
namespace {

/// A letter for each axis. Those under an ellipsis have negative numbers, counted
/// from its end.
using Labels = Extents;

struct Term {
  Expr tensor;
  Labels labels;

  bool has(int64_t label) const { return llvm::is_contained(labels, label); }
  int64_t axisOf(int64_t label) const { return llvm::find(labels, label) - labels.begin(); }
  Extents axesOf(const Labels &wanted) const {
    Extents axes;
    for (int64_t label : wanted)
      axes.push_back(axisOf(label));
    return axes;
  }
  Shape extentsOf(const Labels &wanted) const { return permuted(tensor.shape(), axesOf(wanted)); }
};

} // namespace

static constexpr llvm::StringLiteral ellipsis = "...";

template <typename... Lists>
static auto join(const Lists &...lists) {
  std::common_type_t<Lists...> all;
  (llvm::append_range(all, lists), ...);
  return all;
}

static Labels filter(Labels labels, llvm::function_ref<bool(int64_t)> keeps) {
  std::erase_if(labels, std::not_fn(keeps));
  return labels;
}

static Labels parseLabels(llvm::StringRef text, int64_t ellipsisRank) {
  auto [before, after] = text.split(ellipsis);
  if (!llvm::all_of(before, llvm::isAlpha) || !llvm::all_of(after, llvm::isAlpha))
    fail("expected letters and at most one ellipsis, but found '", text.str(), "'");
  return join(Labels(before.begin(), before.end()),
              hir::axisRange(text.contains(ellipsis) ? -ellipsisRank : 0, 0),
              Labels(after.begin(), after.end()));
}

/// Takes the diagonal of the axes that share a label.
static Term parseTerm(llvm::StringRef text, Expr tensor) {
  Term given{tensor, parseLabels(text, tensor.rank() - llvm::count_if(text, llvm::isAlpha))};
  if (std::ssize(given.labels) != tensor.rank())
    fail("'", text.str(), "' does not fit the shape ", bracketed(tensor.shape()));
  Term term{tensor, {}};
  for (int64_t label : given.labels)
    if (!term.has(label))
      term.labels.push_back(label);
  if (term.labels == given.labels)
    return term;
  std::vector<Expr> indices;
  for (auto [label, extent] : llvm::zip_equal(given.labels, tensor.shape()))
    indices.push_back(tensor.graph().iota(std::ssize(term.labels), term.axisOf(label), extent));
  return {gather(tensor, indices), term.labels};
}

/// Sums over the labels that are not `needed`.
static Term keepOnly(const Term &term, const Labels &needed) {
  auto isNeeded = [&](int64_t label) { return llvm::is_contained(needed, label); };
  Extents axes = term.axesOf(filter(term.labels, std::not_fn(isNeeded)));
  return {squeeze(sum(term.tensor, axes), axes), filter(term.labels, isNeeded)};
}

static Expr asMatrices(const Term &term, const Labels &batch, const Labels &rows,
                       const Labels &columns) {
  Shape matrix{product(term.extentsOf(rows)), product(term.extentsOf(columns))};
  return reshape(transpose(term.tensor, term.axesOf(join(batch, rows, columns))),
                 join(term.extentsOf(batch), matrix));
}

static Term contract(Term lhs, Term rhs, const Labels &needed) {
  lhs = keepOnly(lhs, join(needed, rhs.labels));
  rhs = keepOnly(rhs, join(needed, lhs.labels));
  auto isNeeded = [&](int64_t label) { return llvm::is_contained(needed, label); };
  Labels shared = filter(lhs.labels, [&](int64_t label) { return rhs.has(label); });
  Labels batch = filter(shared, isNeeded), summed = filter(shared, std::not_fn(isNeeded));
  Labels rows = filter(lhs.labels, [&](int64_t label) { return !rhs.has(label); });
  Labels columns = filter(rhs.labels, [&](int64_t label) { return !lhs.has(label); });

  Expr left = asMatrices(lhs, batch, rows, summed), right = asMatrices(rhs, batch, summed, columns);
  Expr result = summed.empty() ? left * right : matmul(left, right);
  Shape shape =
      join(result.dimsBefore(std::ssize(batch)), lhs.extentsOf(rows), rhs.extentsOf(columns));
  return {reshape(result, shape), join(batch, rows, columns)};
}

/// The labels that the equation asks for or, without an arrow, the ellipsis and then
/// the letters that occur once.
static Labels parseResult(llvm::StringRef equation, const std::vector<Term> &terms) {
  std::set<int64_t> all;
  for (const Term &term : terms)
    all.insert(term.labels.begin(), term.labels.end());
  Labels known(all.begin(), all.end());
  if (!equation.contains("->"))
    return filter(known,
                  [&](int64_t label) { return label < 0 || equation.count(char(label)) == 1; });

  Labels result = parseLabels(equation.split("->").second, known.empty() ? 0 : -known.front());
  for (int64_t label : result)
    if (all.erase(label) == 0)
      fail("expected the result's letters to be distinct, and among the operands'");
  return result;
}

Expr einsum(std::string equation, const std::vector<Expr> &operands) {
  std::erase(equation, ' ');
  llvm::SmallVector<llvm::StringRef> texts;
  llvm::StringRef(equation).split("->").first.split(texts, ',');
  if (texts.size() != operands.size())
    fail("expected ", texts.size(), " operands for '", equation, "', but found ", operands.size());
  std::vector<Term> terms;
  for (auto [text, operand] : llvm::zip_equal(texts, operands))
    terms.push_back(parseTerm(text, operand));
  Labels wanted = parseResult(equation, terms);

  Term result = terms.front();
  for (size_t next = 1; next < terms.size(); ++next) {
    Labels needed = wanted;
    for (const Term &later : llvm::drop_begin(terms, next + 1))
      llvm::append_range(needed, later.labels);
    result = contract(result, terms[next], needed);
  }
  result = keepOnly(result, wanted);
  return transpose(result.tensor, result.axesOf(wanted));
}

} // namespace itc::frontend
