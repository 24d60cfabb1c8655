//===- Attention.cpp - ATen's attention -----------------------------------===//
//
// Attention is spelled out here, and `hir-recognize` makes it one op.
//
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "itc/Frontend/Formulas.h"

namespace itc::frontend::torch {

static Expr toAdditive(Expr mask) {
  return mask.type() == ElementType::Bool ? where(mask, 0, -HUGE_VAL) : mask;
}

static Expr attention(Node &node) {
  if (node.number("dropout_p", 0) != 0)
    fail("dropout is not supported; call eval() before exporting");
  Expr query = node["query"];
  // The flash form shares heads without being asked to.
  node.ignore({"enable_gqa"});
  auto forEachHead = [&](Expr x) {
    if (x.rank() < 3 || query.rank() < 3 || !hir::provablyLess(x.dim(-3), query.dim(-3)))
      return x;
    return repeatEach(x, -3, floorDiv(query.dim(-3), x.dim(-3)));
  };
  Expr key = forEachHead(node["key"]), value = forEachHead(node["value"]);

  Expr scores = matmul(query, swapAxes(key, -2, -1));
  scores = node.has("scale")
               ? scores * node.promoted("scale")
               : scores / sqrt(convert(node.graph().size(query.dim(-1)), scores.type()));
  if (node.flag("is_causal"))
    scores = scores + toAdditive(compare(CompareKind::Le, indicesAlong(scores, -1),
                                         indicesAlong(scores, -2)));
  if (!node.has("attn_mask"))
    return matmul(softmax(scores, -1), value);
  return matmul(safeSoftmax(scores + toAdditive(node["attn_mask"]), -1), value);
}

void addAttentionRules(Rules &rules) {
  rules.add("scaled_dot_product_attention _scaled_dot_product_flash_attention_for_cpu", attention);
}

} // namespace itc::frontend::torch
