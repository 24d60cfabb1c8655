//===- NGrams.cpp - ONNX's counts of runs of tokens -----------------------===//

#include "Common.h"

namespace itc::frontend::onnx {

/// How often each row of `grams` occurs in each row of `tokens`, at strides up to `widest`.
static Expr countOccurrences(Expr tokens, Expr grams, int64_t length, int64_t widest) {
  GraphBuilder &graph = tokens.graph();
  Expr total = graph.scalar(0);
  for (int64_t stride = 1; stride <= (length == 1 ? 1 : widest); ++stride) {
    Dim starts = max(tokens.dim(1) - (length - 1) * stride, 0);
    Expr matches = graph.scalar(1, ElementType::Bool);
    for (int64_t member : hir::axisRange(0, length)) {
      Expr found = narrow(tokens, 1, min(member * stride, tokens.dim(1)), starts);
      matches = matches & equal(unsqueeze(found, {1}), narrow(grams, 1, member, 1));
    }
    total = total + sum(convert(matches, ElementType::F32), {2});
  }
  return squeeze(total, {2});
}

static Expr tfIdfVectorizer(Node &node) {
  constexpr int64_t mostComparisons = 1024;
  GraphBuilder &graph = node.graph();
  Expr tokens = withRank(convert(node[0].expectRankAtLeast(1), ElementType::I64), 2);
  Expr pool = graph.sizes(toShape(node.get<Extents>("pool_int64s")));
  auto starts = node.get<Extents>("ngram_counts"), slots = node.get<Extents>("ngram_indexes");
  auto shortest = node.get<int64_t>("min_gram_length"),
       longest = node.get<int64_t>("max_gram_length"), skips = node.get<int64_t>("max_skip_count");
  if (skips < 0 || skips > mostComparisons || std::ssize(starts) * skips > mostComparisons)
    fail("a max_skip_count of ", skips, " is not supported");

  std::vector<Expr> counts;
  for (int64_t length = 1; length <= std::ssize(starts); ++length) {
    Dim end = length < std::ssize(starts) ? starts[length] : pool.dim(0);
    Expr grams =
        reshape(narrow(pool, 0, starts[length - 1], end - starts[length - 1]), {-1, length});
    counts.push_back(length >= shortest && length <= longest
                         ? countOccurrences(tokens, grams, length, skips + 1)
                         : broadcastTo(graph.scalar(0), {tokens.dim(0), grams.dim(0)}));
  }

  // A slot that no n-gram has reads a last count of 0.
  if (slots.empty() || std::ranges::min(slots) < 0 || std::ranges::max(slots) > INT32_MAX)
    fail("expected ngram_indexes of 0 or more");
  Shape sources(std::ranges::max(slots) + 1, std::ssize(slots));
  for (auto [gram, slot] : llvm::enumerate(slots))
    sources[slot] = static_cast<int64_t>(gram);
  Expr all = conform(concat(counts, 1), {tokens.dim(0), std::ssize(slots)});
  Expr result = take(pad(all, {0, 0}, {0, 1}), graph.sizes(sources), 1);

  auto [saturates, weighs] = node.choice<std::pair<bool, bool>>(
      "mode", {{"TF", {false, false}}, {"IDF", {true, true}}, {"TFIDF", {false, true}}});
  if (saturates)
    result = minimum(result, 1);
  if (auto weights = node.find<std::vector<float>>("weights"); weights && weighs)
    result = result * graph.constant(Tensor::floats(*weights));
  return node[0].rank() == 1 ? squeeze(result, {0}) : result;
}

void addNGramRules(Rules &rules) { rules.add("TfIdfVectorizer", 9, tfIdfVectorizer); }

} // namespace itc::frontend::onnx
