//===- PruneVocabulary.cpp - Drops the rows of tokens that never occur ----===//

#include "itc/Dialect/HIR/IR/Constants.h"
#include "itc/Dialect/HIR/IR/Emitter.h"
#include "itc/Dialect/HIR/IR/Model.h"
#include "itc/Dialect/HIR/IR/SourceNames.h"
#include "itc/Dialect/HIR/Transforms/Passes.h"
#include "itc/Dialect/HIR/Transforms/Running.h"
#include "itc/Support/Error.h"
#include "itc/Support/Text.h"

using namespace mlir;

namespace itc::hir {

#define GEN_PASS_DEF_PRUNEVOCABULARYPASS
#include "itc/Dialect/HIR/Transforms/Passes.h.inc"

/// The input of the model that `indices` holds elements of, unchanged.
static BlockArgument inputBehind(Value indices) {
  while (isa_and_present<CastOp, ReshapeOp, SliceOp, TransposeOp>(indices.getDefiningOp()))
    indices = indices.getDefiningOp()->getOperand(0);
  auto argument = dyn_cast<BlockArgument>(indices);
  return argument && isa<func::FuncOp>(argument.getOwner()->getParentOp()) ? argument : nullptr;
}

static int64_t rowsOf(EmbeddingOp op) { return shapeOf(op.getTable()).front().estimate(); }

/// The embeddings that an input indexes, of those the ones with the most rows.
static SmallVector<EmbeddingOp> findTokenEmbeddings(func::FuncOp function) {
  SmallVector<EmbeddingOp> found;
  function.walk([&](EmbeddingOp op) {
    if (isConstant(op.getTable()) && inputBehind(op.getIndices()))
      found.push_back(op);
  });
  if (found.empty())
    fail("there is no token embedding to prune: no table is indexed by an input");
  int64_t most = std::ranges::max(llvm::map_to_vector(found, rowsOf));
  llvm::erase_if(found, [&](EmbeddingOp op) { return rowsOf(op) < most; });
  return found;
}

/// Whether `head` is `table` transposed, up to a scale of the whole.
static bool isTransposeOf(const Tensor &head, const Tensor &table) {
  int64_t rows = table.shape()[0], width = table.shape()[1];
  if (head.shape() != Extents{width, rows})
    return false;
  double products = 0, headSquares = 0, tableSquares = 0;
  for (int64_t row = 0; row < rows; row += rows / 64 + 1)
    for (int64_t column = 0; column < width; ++column) {
      auto lhs = head.at<double>(column * rows + row), rhs = table.at<double>(row * width + column);
      products += lhs * rhs;
      headSquares += lhs * lhs;
      tableSquares += rhs * rhs;
    }
  return products * products > 0.9999 * headSquares * tableSquares;
}

static void refuseIfTied(func::FuncOp function, Value table, const Tensor &values,
                         ArrayRef<EmbeddingOp> embeddings) {
  bool isTied = llvm::any_of(table.getUsers(), [&](Operation *user) {
    return !llvm::is_contained(embeddings, dyn_cast<EmbeddingOp>(user));
  });
  function.walk([&](MatMulOp op) {
    if (std::optional<Tensor> head = getConstant(op.getRhs()))
      isTied |= isTransposeOf(*head, values);
  });
  if (isTied)
    fail("the token embedding is tied to another layer, such as an output head, which needs all ",
         values.shape().front(), " of its rows; compile without --keep-tokens");
}

void pruneVocabulary(ModuleOp module, std::vector<int64_t> kept, int64_t unknown) {
  func::FuncOp function = getMainFunction(module);
  SmallVector<EmbeddingOp> embeddings = findTokenEmbeddings(function);
  int64_t rows = rowsOf(embeddings.front());
  // The unknown token takes row 0, which makes most of the map zeros.
  llvm::erase(kept, unknown);
  kept.insert(kept.begin(), unknown);
  Tensor rowOfToken(ElementType::I32, {rows});
  for (auto [row, token] : llvm::enumerate(kept)) {
    if (token < 0 || token >= rows)
      fail("expected token ids from 0 to ", rows - 1, ", but found ", token);
    rowOfToken.set(token, row);
  }

  llvm::MapVector<Value, Tensor> pruned;
  int64_t dropped = 0;
  for (EmbeddingOp op : embeddings) {
    if (pruned.contains(op.getTable()))
      continue;
    Tensor table =
        toTensor(op.getTable().getDefiningOp<ConstantOp>().getValue(), typeOf(op.getTable()));
    refuseIfTied(function, op.getTable(), table, embeddings);
    Tensor &rest = pruned[op.getTable()] = Tensor::concatenate(
        llvm::map_to_vector<0>(kept, [&](int64_t token) { return table.rows(token, 1); }));
    dropped += table.size() - rest.size();
  }

  for (EmbeddingOp op : embeddings) {
    OpBuilder builder(op);
    Emitter emit(builder, withoutNames(op.getLoc()));
    function.setArgAttr(inputBehind(op.getIndices()).getArgNumber(), HIRDialect::tokensAttrName,
                        builder.getUnitAttr());
    Value mapped = emit.take(emit.constant(rowOfToken), op.getIndices(), /*axis=*/0);
    op.getIndicesMutable().assign(emit.cast(mapped, ElementType::I64));
    op.getTableMutable().assign(emit.constant(pruned[op.getTable()]));
  }
  for (Value table : pruned.keys())
    table.getDefiningOp()->erase();
  module->setAttr(HIRDialect::prunedAttrName, Builder(module).getI64IntegerAttr(dropped));
}

namespace {
struct PruneVocabularyPass : impl::PruneVocabularyPassBase<PruneVocabularyPass> {
  using Base::Base;
  void runOnOperation() override {
    if (failed(diagnoseErrors(getOperation(), [&] {
          pruneVocabulary(getOperation(), readIds(keepTokens.getValue()), unknownToken);
        })))
      signalPassFailure();
  }
};
} // namespace

} // namespace itc::hir
